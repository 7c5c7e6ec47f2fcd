-- The table that a plan's scan reads, its size, and the first key of the index used, if any.
SELECT
    format('%%I.%%I', namespace.nspname, root.relname) AS table_name,
    scanned.reltuples::bigint AS row_count,
    pg_get_indexdef(
        to_regclass(quote_ident(%(schema)s) || '.' || quote_ident(%(index)s)), 1, FALSE
    ) AS first_key
FROM pg_catalog.pg_class AS scanned
INNER JOIN pg_catalog.pg_class AS root
    ON coalesce(pg_partition_root(scanned.oid), scanned.oid) = root.oid
INNER JOIN pg_catalog.pg_namespace AS namespace ON root.relnamespace = namespace.oid
WHERE scanned.oid = to_regclass(quote_ident(%(schema)s) || '.' || quote_ident(%(table)s))
