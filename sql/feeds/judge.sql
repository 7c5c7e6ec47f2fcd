-- Gives each staged row that the mirror cannot use its reason, whatever the format.
CREATE VIEW classed_visit AS
SELECT
    staged_visit.*,
    staged_class.kind
FROM staged_visit
LEFT JOIN staged_class ON lower(staged_visit.class) = lower(staged_class.class);

UPDATE staged_visit SET
    left_because = CASE
        WHEN resident_id IS NULL THEN 'no patient'
        WHEN started_on IS NULL THEN 'no date'
    END
WHERE left_because IS NULL;

UPDATE staged_reading SET
    left_because = CASE
        WHEN resident_id IS NULL THEN 'no patient'
        WHEN list_any_value(codes) IS NULL THEN 'no code'
        WHEN observed_at IS NULL THEN 'no date'
        WHEN value IS NULL THEN 'no value'
    END
WHERE left_because IS NULL;

UPDATE staged_condition SET
    left_because = CASE
        WHEN resident_id IS NULL THEN 'no patient'
        WHEN recorded_on IS NULL THEN 'no date'
    END
WHERE left_because IS NULL;

UPDATE staged_drug SET
    left_because = CASE
        WHEN resident_id IS NULL THEN 'no patient'
        WHEN started_on IS NULL THEN 'no date'
        WHEN coalesce(name, '') NOT IN (SELECT drug_class.name FROM drug_class)
            THEN 'not named as an antidiabetic, antihypertensive or lipid-lowering drug'
    END
WHERE left_because IS NULL;
