-- A column means the same in every view, so its comment is written once. A named view overrides.
DO $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('COMMENT ON COLUMN tgage.%I.%I IS %L', table_name, column_name, comment)
        FROM (VALUES
        ('', 'accepted_at', 'When the hold was accepted.'),
        ('', 'accepted_by', 'Who accepted it: the login on the machine, and the database role.'),
        ('', 'age_acceleration', 'Biological less chronological age, in years. Above 0 is older.'),
        ('', 'as_of', 'The day that the row describes. Nothing later was read.'),
        ('', 'backbone', 'The kind of risk model behind the clock.'),
        ('', 'backfill', 'From a run for an earlier date, and true of that date only.'),
        ('', 'basis', 'full, partial or vitals_only. Vitals alone are too little to reassure.'),
        ('', 'beyond_training', 'From a starter model that saw nobody of this age: less certain.'),
        ('', 'biological_age', 'The age, in years, at which this risk of death is usual.'),
        ('', 'census', 'Residents in residence, scored or not.'),
        ('', 'chronological_age', 'Age in years, counted in whole months.'),
        ('', 'clock', 'The clock that gave the score.'),
        ('', 'code', 'The observation code, as in the mirror.'),
        ('', 'counts', 'What the run read and wrote, in numbers.'),
        ('', 'created_at', 'When the model was fitted.'),
        ('', 'days_held', 'Days for which the facility has been held, or 0.'),
        ('', 'days_since_published', 'Days from last_published to today.'),
        ('', 'display_name', 'The name of the resident, where the mirror has it.'),
        ('', 'encounter_id', 'The encounter in which the resident is in residence.'),
        ('', 'facility_id', 'The facility, as in the mirror.'),
        ('', 'finished_at', 'When the run ended. Empty while it runs.'),
        ('', 'first_seen_on', 'The first night that rejected the observation.'),
        ('', 'granted_at', 'When the grant was made.'),
        ('', 'granted_by', 'Who made it: the login on the machine, and the database role.'),
        ('', 'granted_facility', 'The facility that the role may read. Empty for all of them.'),
        ('', 'held_reason', 'The checks that the facility failed.'),
        ('', 'held_since', 'The first night of the present hold. Empty if not held.'),
        ('', 'is_primary', 'Whether this is the clock of tgage.current_scores.'),
        ('', 'kind', 'score (a night) or refit.'),
        ('', 'last_published', 'The last night whose scores were published.'),
        ('', 'mean_acceleration', 'The mean age acceleration of the scored, in years.'),
        ('', 'mean_acceleration_high', 'The top of its 95% interval. Empty below two scores.'),
        ('', 'mean_acceleration_low', 'The bottom of its 95% interval. Empty below two scores.'),
        ('', 'message', 'Why the run did not succeed.'),
        ('', 'model_id', 'The model, in tgage.models.'),
        ('', 'models', 'For each clock, the model that was active when the run began.'),
        ('', 'n_measured', 'How many of the measures that the clock uses were known.'),
        ('', 'name', 'The name of the facility.'),
        ('', 'objections', 'Why the gate refused the model. Empty if it passed.'),
        ('', 'observation_id', 'The observation, as in the mirror.'),
        ('', 'observed_on', 'The day of the observation.'),
        ('', 'record', 'Cohort counts, MRDTs, held-out metrics, settings, seed and versions.'),
        ('', 'region', 'The region of the facility.'),
        ('', 'resident_id', 'The resident, as in the mirror.'),
        ('', 'risk_1y', 'Probability of death within a year. Empty where it cannot be known.'),
        ('', 'risk_2y', 'Probability of death within two years. Empty like risk_1y.'),
        ('', 'risk_3y', 'Probability of death within three years. Empty like risk_1y.'),
        ('', 'role_name', 'The Postgres role. Its members share the grant.'),
        ('', 'room', 'The room, where the mirror has it.'),
        ('', 'run_id', 'The run, in tgage.runs.'),
        ('', 'scored', 'Residents with a score from the primary clock.'),
        ('', 'sex', 'F or M.'),
        ('', 'share_scored', 'Scored over census, from 0 to 1.'),
        ('', 'share_vitals_only', 'The share of the scores that rest on vitals alone.'),
        ('', 'stale', 'The score is from an earlier night: the facility is held or was missed.'),
        ('', 'started_at', 'When the run began.'),
        ('', 'starter', 'The model was fitted on a national survey, not on this site.'),
        ('', 'state', 'The state of the facility.'),
        ('', 'synthetic', 'Whether it comes from the made-up data of the demo.'),
        ('', 'unit', 'The unit, as in the mirror.'),
        ('', 'value', 'The value, as in the mirror, up to 200 characters.'),
        ('', 'version', 'The number of the migration.'),
        ('acceptances', 'reason', 'Why the change was real.'),
        ('drift', 'aspect', 'level or coverage (of a measure), or deaths.'),
        ('drift', 'compared_with', 'Where the expected value comes from.'),
        ('drift', 'drifted', 'The difference is both too large to ignore and beyond chance.'),
        ('drift', 'effect', 'Level: shift in SDs. Coverage: change of share. Deaths: ratio.'),
        ('drift', 'effect_high', 'The top of the 95% interval of the effect.'),
        ('drift', 'effect_low', 'The bottom of the 95% interval of the effect.'),
        ('drift', 'expected', 'The same figure in the reference, or the deaths foretold.'),
        ('drift', 'facility_id', 'The facility. Empty for the whole operator.'),
        ('drift', 'measure', 'The measure, as in the catalogue. Empty for deaths.'),
        ('drift', 'observed', 'The median, the share who have the measure, or the deaths.'),
        ('drift', 'residents', 'How many residents the row rests on.'),
        ('models', 'status', 'active, retired, refused or candidate.'),
        ('quarantine', 'reason', 'Why the observation could not be used.'),
        ('runs', 'status', 'running, succeeded, held, refused or failed.'),
        ('score_history', 'stale', 'Always false: history holds only fresh scores.'),
        ('unscored', 'reason', 'Why there is no score.')
        ) AS glossary (view_name, column_name, comment)
        INNER JOIN information_schema.columns USING (column_name)
        WHERE
            table_schema = 'tgage'
            AND view_name IN ('', table_name)
            AND table_name = any(string_to_array(current_setting('tgage.views'), ','))
        ORDER BY view_name
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;
