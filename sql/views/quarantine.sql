CREATE OR REPLACE VIEW tgage.quarantine AS
SELECT
    facility_id,
    resident_id,
    observation_id,
    code,
    value,
    unit,
    reason,
    observed_on,
    first_seen_on
FROM tgage_store.quarantine
-- A reading follows its resident to a new facility. One from the stay before is not its to read.
WHERE (SELECT tgage_store.sees_all(current_user)) OR facility_id = coalesce(
    (
        SELECT stay.facility_id
        FROM (
            SELECT
                history.facility_id,
                history.admitted_on
            FROM tgage_store.score_history AS history
            WHERE history.resident_id = quarantine.resident_id
            UNION ALL
            SELECT
                residence.facility_id,
                residence.admitted_on
            FROM tgage_store.residence
            WHERE residence.resident_id = quarantine.resident_id
        ) AS stay
        WHERE stay.admitted_on <= quarantine.observed_on
        ORDER BY stay.admitted_on DESC
        LIMIT 1
    ),
    facility_id
);

COMMENT ON VIEW tgage.quarantine IS
'One row for each observation with a catalogued code that a night could not use.';
