-- Each vital sign becomes a row. Both branches cast the id, so that a look-up reaches each table.
SELECT
    'v' || vitals.vitals_no || '-' || sign.code AS observation_id,
    vitals.client_no::text AS resident_id,
    sign.code,
    sign.value,
    sign.unit,
    vitals.taken_dt AS observed_at,
    CASE WHEN vitals.strikeout_dt IS NOT NULL THEN 'struck out' END AS status
FROM vitals
CROSS JOIN
    LATERAL (
        VALUES
            ('BP', vitals.bp, 'mmHg'),
            ('Pulse', vitals.pulse::text, '/min'),
            ('Weight', vitals.weight_lb::text, 'lb'),
            ('Height', vitals.height_in::text, 'in')
    ) AS sign (code, value, unit)
WHERE sign.value IS NOT NULL
UNION ALL
SELECT
    'l' || result_no AS observation_id,
    client_no::text AS resident_id,
    test_name AS code,
    result AS value,
    uom AS unit,
    collected_dt AS observed_at,
    result_status AS status
FROM lab_result;
