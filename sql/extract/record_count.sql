-- For `tgage check`: what the mirror holds on the given residents, besides observations.
SELECT
    (
        SELECT count(*) FROM resident
        WHERE resident.death_date <= %(as_of)s
    ) AS deaths,
    (
        SELECT count(*) FROM diagnosis
        WHERE
            diagnosis.resident_id = any(%(resident_ids)s::text[])
            AND diagnosis.recorded_on <= %(as_of)s
    ) - (SELECT count(*) FROM condition) AS unread_diagnoses,
    (SELECT count(DISTINCT condition.resident_id) FROM condition) AS diagnosis,
    (
        SELECT count(DISTINCT medication.resident_id) FROM medication
        WHERE
            medication.resident_id = any(%(resident_ids)s::text[])
            AND medication.started_on <= %(as_of)s
    ) AS medication,
    (
        SELECT count(DISTINCT transfer.resident_id) FROM transfer
        WHERE
            transfer.resident_id = any(%(resident_ids)s::text[])
            AND transfer.transferred_on <= %(as_of)s
    ) AS transfer
