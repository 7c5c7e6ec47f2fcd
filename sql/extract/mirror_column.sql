-- The columns of the mirror's tables and views. A domain counts as its base type.
SELECT
    class.relname::text AS relation,
    attribute.attname::text AS column_name,
    coalesce(nullif(type.typbasetype, 0), type.oid)::regtype::text AS data_type
FROM pg_catalog.pg_class AS class
INNER JOIN pg_catalog.pg_namespace AS namespace ON class.relnamespace = namespace.oid
INNER JOIN pg_catalog.pg_attribute AS attribute ON class.oid = attribute.attrelid
INNER JOIN pg_catalog.pg_type AS type ON attribute.atttypid = type.oid
WHERE
    namespace.nspname = %(schema)s
    AND class.relkind IN ('r', 'p', 'v', 'm', 'f')
    AND attribute.attnum > 0
    AND NOT attribute.attisdropped
