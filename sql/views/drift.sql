CREATE OR REPLACE VIEW tgage.drift AS
SELECT
    facility_id,
    as_of,
    aspect,
    measure,
    drifted,
    residents,
    observed,
    expected,
    effect,
    effect_low,
    effect_high,
    compared_with
FROM tgage_store.drift;

COMMENT ON VIEW tgage.drift IS
'One row for each comparison of the last night with what the model was fitted on, or foretold.';
