CREATE OR REPLACE VIEW tgage.models AS
SELECT
    model.model_id,
    model.clock,
    model.backbone,
    run.as_of,
    CASE
        WHEN active_model.model_id IS NOT NULL THEN 'active'
        WHEN model.model_id IN (SELECT promotion.model_id FROM tgage_store.promotion) THEN 'retired'
        WHEN cardinality(gate_verdict.objections) > 0 THEN 'refused'
        ELSE 'candidate'
    END AS status,
    gate_verdict.objections,
    run.synthetic,
    model.created_at,
    model.run_id,
    model.record,
    model.starter_ages IS NOT NULL AS starter
FROM tgage_store.model
INNER JOIN tgage_store.run ON model.run_id = run.run_id
LEFT JOIN tgage_store.gate_verdict ON model.model_id = gate_verdict.model_id
LEFT JOIN tgage_store.active_model ON model.model_id = active_model.model_id;

COMMENT ON VIEW tgage.models IS 'One row for each fitted model, promoted or not.';
