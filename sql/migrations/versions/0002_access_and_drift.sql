-- The views with no guard, for the owner alone. Those in `tgage` show a reader's part of them.
CREATE SCHEMA tgage_all;

CREATE TABLE tgage_store.access_grant (
    -- A name and not an oid, which would mean another role once a dump is restored elsewhere.
    role_name text NOT NULL,
    -- NULL for every facility, present and future.
    facility_id text REFERENCES tgage_store.facility,
    granted_at timestamptz NOT NULL DEFAULT now(),
    granted_by text NOT NULL
);
CREATE UNIQUE INDEX ON tgage_store.access_grant (role_name, facility_id);
CREATE UNIQUE INDEX ON tgage_store.access_grant (role_name) WHERE facility_id IS NULL;

-- A role cannot be dropped while it has a privilege here, so a new role of the same name is not
-- in this list, and inherits no grant.
CREATE VIEW tgage_store.reader AS
SELECT DISTINCT
    pg_roles.oid AS role_id,
    pg_roles.rolname::text COLLATE "default" AS role_name
FROM pg_catalog.pg_namespace
CROSS JOIN LATERAL aclexplode(pg_namespace.nspacl) AS privilege
INNER JOIN pg_catalog.pg_roles ON privilege.grantee = pg_roles.oid
WHERE pg_namespace.nspname = 'tgage';

CREATE FUNCTION tgage_store.granted_facilities(asker name) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
    SELECT access_grant.facility_id
    FROM tgage_store.reader
    INNER JOIN tgage_store.access_grant USING (role_name)
    WHERE pg_has_role(asker, reader.role_id, 'USAGE')
$$;

-- Views call these two with current_user. Readers cannot name them, having no use of this schema.
CREATE FUNCTION tgage_store.sees_all(asker name) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN has_table_privilege(asker, 'tgage_store.residence', 'SELECT') OR EXISTS (
        SELECT FROM tgage_store.granted_facilities(asker) AS granted WHERE granted IS NULL
    );
END
$$;

-- An array from a stable function, because the planner then counts it, and so plans for one
-- facility or for thousands as the reader needs.
CREATE FUNCTION tgage_store.visible_facilities(asker name) RETURNS text[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF tgage_store.sees_all(asker) THEN
        RETURN ARRAY(SELECT facility_id FROM tgage_store.facility);
    END IF;
    RETURN ARRAY(SELECT DISTINCT tgage_store.granted_facilities(asker));
END
$$;

GRANT EXECUTE ON FUNCTION tgage_store.sees_all(name) TO public;
GRANT EXECUTE ON FUNCTION tgage_store.visible_facilities(name) TO public;

CREATE INDEX ON tgage_store.acceptance (facility_id);

-- What was usual for a measure, for the models of one refit. It holds no resident's row.
CREATE TABLE tgage_store.drift_reference (
    run_id bigint NOT NULL REFERENCES tgage_store.run ON DELETE CASCADE,
    measure text NOT NULL,
    source text NOT NULL,
    summary jsonb NOT NULL,
    PRIMARY KEY (run_id, measure)
);

-- A resident's published risk, kept once a year, so that no death is counted against two.
CREATE TABLE tgage_store.forecast (
    resident_id text NOT NULL,
    as_of date NOT NULL,
    run_id bigint NOT NULL REFERENCES tgage_store.run ON DELETE CASCADE,
    risk_1y double precision NOT NULL,
    PRIMARY KEY (resident_id, as_of)
);

CREATE TABLE tgage_store.drift (
    -- NULL for the whole operator.
    facility_id text,
    as_of date NOT NULL,
    aspect text NOT NULL,
    measure text,
    drifted boolean NOT NULL,
    residents integer NOT NULL,
    observed double precision,
    expected double precision NOT NULL,
    effect double precision NOT NULL,
    effect_low double precision NOT NULL,
    effect_high double precision NOT NULL,
    compared_with text NOT NULL
);
CREATE INDEX ON tgage_store.drift (facility_id);
