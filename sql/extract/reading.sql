-- Each catalogued observation with its value in the catalogue's unit, or the reason it has none.
-- Every cast is inside a CASE, on a bounded run of ASCII digits: no text can abort the query.
WITH matched AS (
    SELECT
        written.subject_number,
        written.observation_id,
        written.observed_at,
        written.days_ago,
        written.value AS written_value,
        rule.*,
        CASE
            WHEN rule.pair_part IS NULL OR strpos(written.figures, '/') = 0
                THEN CASE WHEN NOT rule.needs_pair THEN written.figures END
            -- Both pressures in one value: one slash, and the greater number first.
            WHEN
                written.figures NOT LIKE '%%/%%/%%'
                AND lpad(split_part(btrim(split_part(written.figures, '/', 1)), '.', 1), 9)
                > lpad(split_part(btrim(split_part(written.figures, '/', 2)), '.', 1), 9)
                COLLATE "C"
                THEN split_part(written.figures, '/', rule.pair_part)
        END AS token
    FROM written
    INNER JOIN rule
        ON
            written.code = rule.code
            AND written.unit = rule.unit
            AND written.status = rule.status
            AND written.suffix = rule.suffix
    OFFSET 0
),

plain AS (
    SELECT
        matched.*,
        CASE
            WHEN
                ltrim(token, '0123456789.') = ''
                AND octet_length(token) <= 30
                AND token NOT IN ('', '.')
                AND token NOT LIKE '%%.%%.%%'
                THEN token::float8
        END AS plain_number,
        -- Beyond an assay's limit, as in <0.2, the limit stands for the value.
        CASE
            WHEN ltrim(token, '0123456789.') <> ''
                THEN rtrim(ltrim(token, E' <>=\t\r\n\u00a0\u2264\u2265'), E' \t\r\n\u00a0')
        END AS trimmed
    FROM matched
    OFFSET 0
),

-- A comma is a decimal point or parts the thousands. 1,234 can be read both ways.
numbered AS (
    SELECT
        plain.*,
        CASE
            WHEN trimmed IS NULL THEN plain_number
            WHEN trimmed ~ '^([0-9]{1,15}|[0-9]{0,15}[.,][0-9]{1,20})$'
                THEN replace(trimmed, ',', '.')::float8
        END * factor + shift AS as_decimal,
        CASE
            WHEN trimmed ~ '^[1-9][0-9]{0,2}(,[0-9]{3}){1,3}([.][0-9]{1,9})?$'
                THEN replace(trimmed, ',', '')::float8
            WHEN trimmed ~ '^[1-9][0-9]{0,2}([ \u00a0][0-9]{3}){1,3}$'
                THEN translate(trimmed, E' \u00a0', '')::float8
        END * factor + shift AS as_thousands
    FROM plain
    OFFSET 0
),

judged AS (
    SELECT
        numbered.*,
        CASE WHEN as_decimal BETWEEN lowest AND highest THEN as_decimal ELSE as_thousands END
            AS converted,
        CASE
            WHEN refusal IS NOT NULL THEN refusal
            WHEN as_decimal IS NULL AND as_thousands IS NULL THEN 'not a number'
            WHEN as_decimal BETWEEN lowest AND highest AND as_thousands BETWEEN lowest AND highest
                THEN 'the comma may be a decimal point or part the thousands'
            WHEN
                (as_decimal BETWEEN lowest AND highest OR as_thousands BETWEEN lowest AND highest)
                IS NOT TRUE
                THEN 'not possible in a living person'
            WHEN
                needs_unit IS NOT NULL
                AND (needs_unit @> as_decimal::numeric OR needs_unit @> as_thousands::numeric)
                THEN 'no unit, and the value is possible in more than one'
        END AS reason
    FROM numbered
    OFFSET 0
)

SELECT
    subject_number,
    measure_number,
    observation_id,
    observed_at,
    days_ago,
    code,
    written_value,
    unit,
    is_struck_out,
    is_amendment,
    reason,
    CASE WHEN reason IS NULL THEN converted END AS value
FROM judged
