-- `observed` with one row a subject, each column's values end to end in one string of bytes.
-- That leaves Postgres and enters Arrow in half the time of a row for each observation.
-- A zero byte, which no text can hold, parts the texts. Numbers have a fixed width.
SELECT
    ordinality - 1 AS subject_number,
    count(*) AS observations,
    string_agg(textsend(coalesce(observation_id, '')), '\x00'::bytea) AS observation_id,
    string_agg(textsend(code), '\x00'::bytea) AS code,
    string_agg(textsend(unit), '\x00'::bytea) AS unit,
    string_agg(textsend(status), '\x00'::bytea) AS status,
    -- A long note is no number, and stays in the mirror.
    string_agg(
        textsend(
            CASE
                WHEN octet_length(value) > 200
                    THEN regexp_replace(btrim(value), '^(.{200}).+$', '\1?')
                ELSE coalesce(value, '')
            END
        ),
        '\x00'::bytea
    ) AS written,
    string_agg(timestamptz_send(observed_at::timestamptz), '') AS moment,
    string_agg(int4send(days_ago), '') AS days_ago
FROM observed
GROUP BY ordinality
-- Subjects come in this order, so Postgres can send each on without holding the rest.
ORDER BY ordinality
