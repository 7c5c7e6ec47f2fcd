-- Keeps the latest version of each resource. `file_row` counts those of its type, in file order.
CREATE TABLE latest AS
WITH newest AS (
    SELECT
        rowid AS version_number,
        type,
        id,
        hash(json(body)) AS content,
        row_number() OVER (PARTITION BY type ORDER BY rowid) AS file_row
    FROM version
    WHERE body IS NOT NULL
    QUALIFY rank() OVER (
        PARTITION BY type, coalesce(id, rowid::text) ORDER BY try_cast(updated AS timestamptz) DESC
    ) = 1
)

SELECT
    min(version_number) AS version_number,
    min(file_row) AS file_row,
    min(content) <> max(content) AS is_disputed
FROM newest
GROUP BY type, id, CASE WHEN id IS NULL THEN version_number END;

CREATE VIEW resource AS
SELECT
    version.*,
    latest.file_row,
    latest.is_disputed
FROM version
INNER JOIN latest ON version.rowid = latest.version_number;
