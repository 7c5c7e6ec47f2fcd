-- Splits each value into its figures and what follows them: a lab's flag, a unit, or a remark.
WITH split AS (
    SELECT
        observed.*,
        ltrim(value, E'0123456789., /<>=\t\r\n\u00a0\u2264\u2265') AS rest
    FROM observed
    -- OFFSET 0 keeps Postgres from working an expression out again wherever it is used.
    OFFSET 0
)

SELECT
    split.*,
    CASE WHEN rest = '' THEN value ELSE left(value, -length(rest)) END AS figures,
    -- Free text is folded into one suffix, so that `spelling` stays short.
    CASE
        WHEN rest = '' THEN ''
        WHEN rest <> value AND length(rest) <= 24 THEN rest
        ELSE '?'
    END AS suffix
FROM split
