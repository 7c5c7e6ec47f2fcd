CREATE OR REPLACE VIEW tgage.schema_version AS
SELECT version_num AS version
FROM tgage_store.alembic_version;

COMMENT ON VIEW tgage.schema_version IS 'The migration that the results schema has reached.';
