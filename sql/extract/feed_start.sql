-- The first day of each optional relation. One that began by `earliest` is not read to its end.
SELECT
    CASE
        WHEN
            EXISTS (
                SELECT 1 FROM diagnosis
                WHERE diagnosis.recorded_on <= %(earliest)s
            )
            THEN %(earliest)s
        ELSE (
            SELECT min(diagnosis.recorded_on) FROM diagnosis
            WHERE diagnosis.recorded_on <= %(as_of)s
        )
    END AS diagnoses,
    CASE
        WHEN
            EXISTS (
                SELECT 1 FROM medication
                WHERE medication.started_on <= %(earliest)s
            )
            THEN %(earliest)s
        ELSE (
            SELECT min(medication.started_on) FROM medication
            WHERE medication.started_on <= %(as_of)s
        )
    END AS medications,
    CASE
        WHEN
            EXISTS (
                SELECT 1 FROM transfer
                WHERE transfer.transferred_on <= %(earliest)s
            )
            THEN %(earliest)s
        ELSE (
            SELECT min(transfer.transferred_on) FROM transfer
            WHERE transfer.transferred_on <= %(as_of)s
        )
    END AS transfers
