-- The table that a plan's scan reads, its size, and the first key of the index used, if any.
WITH scanned AS (
    SELECT
        reltuples::bigint AS row_count,
        coalesce(pg_partition_root(oid), oid) AS root_id,
        pg_get_indexdef(
            to_regclass(quote_ident(%(schema_name)s) || '.' || quote_ident(%(index_name)s)),
            1,
            FALSE
        ) AS first_key
    FROM pg_catalog.pg_class
    WHERE oid = to_regclass(quote_ident(%(schema_name)s) || '.' || quote_ident(%(table_name)s))
)

SELECT
    format('%%I.%%I', namespace.nspname, root.relname) AS table_name,
    scanned.row_count,
    scanned.first_key
FROM scanned
INNER JOIN pg_catalog.pg_class AS root ON scanned.root_id = root.oid
INNER JOIN pg_catalog.pg_namespace AS namespace ON root.relnamespace = namespace.oid
