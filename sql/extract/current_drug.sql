-- The drug classes that each subject takes on the index date, as the mirror spells them.
SELECT DISTINCT
    subject.subject_number,
    left(medication.drug_class, 100) AS drug_class
FROM subject
INNER JOIN medication
    ON
        subject.resident_id = medication.resident_id
        AND subject.index_date >= medication.started_on
        AND subject.index_date < coalesce(medication.stopped_on, 'infinity')
WHERE medication.drug_class IS NOT NULL
