UPDATE tgage_store.facility
SET
    checked_run_id = %(run_id)s,
    checked_as_of = %(as_of)s,
    census_as_of = CASE WHEN new.census_is_sound THEN %(as_of)s ELSE facility.census_as_of END,
    scored_as_of = CASE WHEN new.passed THEN %(as_of)s ELSE facility.scored_as_of END,
    primary_clock = CASE WHEN new.passed THEN %(primary_clock)s ELSE facility.primary_clock END,
    held_since = CASE WHEN NOT new.passed THEN coalesce(facility.held_since, %(as_of)s) END,
    held_reason = new.held_reason,
    baseline = CASE WHEN new.passed THEN new.baseline ELSE facility.baseline END,
    held_baseline = CASE WHEN NOT new.passed THEN new.baseline END
FROM (
    SELECT
        new_facility.*,
        new_facility.held_reason IS NULL AS passed
    FROM new_facility
) AS new
WHERE facility.facility_id = new.facility_id
