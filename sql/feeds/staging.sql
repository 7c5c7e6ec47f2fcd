-- What each format's mapping fills, in DuckDB. Dates are ISO text. `file_row` is the row in the
-- source. A row with a `left_because` is counted under that reason and not loaded.
CREATE TABLE staged_person (
    file_row bigint,
    resident_id text,
    birth_date text,
    sex text,
    race text,
    death_date text,
    death_cause text,
    followed_until text,
    display_name text,
    is_dead boolean,
    home_facility_id text
);

CREATE TABLE staged_place (facility_id text, name text, state text);

-- `kind` is stay, hospital or emergency.
CREATE TABLE staged_class (class text, kind text);

CREATE TABLE staged_visit (
    file_row bigint,
    encounter_id text,
    resident_id text,
    facility_id text,
    class text,
    started_on text,
    ended_on text,
    left_because text
);

-- Of `codes`, the first that the catalogue knows is stored, or else the first.
CREATE TABLE staged_reading (
    file_row bigint,
    observation_id text,
    resident_id text,
    codes text[],
    value text,
    unit text,
    observed_at text,
    status text,
    left_because text
);

CREATE TABLE staged_condition (
    file_row bigint, resident_id text, icd10 text, recorded_on text, left_because text
);

CREATE TABLE staged_drug (
    file_row bigint,
    resident_id text,
    name text,
    started_on text,
    stopped_on text,
    left_because text
);

-- What else the user should know. `{}` stands for the count.
CREATE TABLE caveat (says text, count bigint);

-- ICD-9's V and E codes look like ICD-10, so they count only where the system is named.
CREATE MACRO looks_like_icd10(code) AS (
    regexp_full_match(upper(code), '[A-UW-Z]\d[\dA-Z](\.?[\dA-Z]{1,4})?')
    AND NOT regexp_matches(upper(code), '^E[89]\d\d')
);
