CREATE OR REPLACE VIEW %(view)s WITH (security_barrier) AS
SELECT %(columns)s
FROM %(unguarded)s
WHERE (
    SELECT
        tgage_store.sees_all(current_user)
        OR %(has_open_columns)s AND cardinality(tgage_store.visible_facilities(current_user)) > 0
)
OFFSET 0
