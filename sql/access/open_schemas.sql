-- Where the role, or one that it can become, could read residents without passing a guard.
SELECT DISTINCT pg_namespace.nspname
FROM pg_catalog.pg_roles
CROSS JOIN pg_catalog.pg_class
INNER JOIN pg_catalog.pg_namespace ON pg_class.relnamespace = pg_namespace.oid
WHERE
    pg_namespace.nspname IN ('tgage_store', 'tgage_all', %(mirror_schema)s)
    AND pg_class.relkind IN ('r', 'v', 'm', 'p', 'f')
    AND pg_has_role(%(role_name)s, pg_roles.oid, 'MEMBER')
    AND has_any_column_privilege(pg_roles.oid, pg_class.oid, 'SELECT')
ORDER BY pg_namespace.nspname
