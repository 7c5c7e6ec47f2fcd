-- Adds one file's resources, out of their bundles. Those that are not mapped are only counted.
INSERT INTO version
-- Postgres cannot store NUL. Dropping one inside a text could join two numbers into one.
WITH storable AS (
    SELECT
        CASE
            WHEN contains(json, '\u0000') THEN replace(json, '\u0000', '\u0020')::json ELSE json
        END AS json
    FROM file
),

entry AS (
    SELECT
        unnest(CASE
            WHEN (json ->> 'resourceType') = 'Bundle'
                THEN from_json(json ->> 'entry', '[{"fullUrl": "text", "resource": "json"}]')
            WHEN json_type(json) = 'ARRAY'
                THEN list_transform(
                    json_extract(json, '$[*]'), LAMBDA one: { 'fullUrl': NULL, 'resource': one }
                )
            ELSE [{ 'fullUrl': NULL, 'resource': json }]
        END) AS item
    FROM storable
),

headed AS (
    SELECT
        item.fullUrl AS full_url,
        item.resource AS body,
        item.resource ->> ['$.resourceType', '$.id', '$.meta.lastUpdated'] AS head
    FROM entry
)

SELECT
    head[1] AS type,
    coalesce(head[2], regexp_extract(full_url, '[^/:]*$')) AS id,
    full_url,
    head[3] AS updated,
    CASE WHEN list_contains(getvariable('mapped'), head[1]) THEN body END AS body
FROM headed;
