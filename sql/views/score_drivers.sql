CREATE OR REPLACE VIEW tgage.score_drivers AS
SELECT
    residence.facility_id,
    residence.resident_id,
    drivers.clock,
    driver.measure,
    -- By way of numeric, so that 12.1 does not come out as 12.100000381.
    driver.reading::numeric::float8 AS value,
    label.unit,
    driver.observed_on,
    driver.years::numeric::float8 AS years,
    label.label,
    drivers.clock = facility.primary_clock AS is_primary
FROM tgage_store.facility
INNER JOIN tgage_store.residence ON facility.facility_id = residence.facility_id
INNER JOIN tgage_store.drivers ON residence.resident_id = drivers.resident_id
CROSS JOIN
    LATERAL unnest(
        drivers.measures, drivers.readings, drivers.observed_on, drivers.years
    ) AS driver (measure, reading, observed_on, years)
LEFT JOIN tgage_store.label ON driver.measure = label.measure;

COMMENT ON VIEW tgage.score_drivers IS
'Each current acceleration, divided among the inputs. They are associations, and not causes.';
