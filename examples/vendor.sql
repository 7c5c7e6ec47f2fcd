-- A made-up vendor's replica, with two residents, for the SELECTs in mirror_sql/.
CREATE SCHEMA vendor;

CREATE TABLE vendor.facility (fac_no integer PRIMARY KEY, fac_name text, prov text);
INSERT INTO vendor.facility VALUES (12, 'Elm House', 'OH');

CREATE TABLE vendor.client (
    client_no integer PRIMARY KEY, dob timestamp, gender_cd smallint, deceased_dt timestamp
);
INSERT INTO vendor.client VALUES (501, '1938-05-02', 2, NULL), (502, '1941-11-20', 1, '2024-02-20');

-- One row for each event: admission, discharge, hospital leave and return.
CREATE TABLE vendor.census (
    census_no integer PRIMARY KEY,
    client_no integer,
    fac_no integer,
    action_cd text,
    effective_dt timestamp,
    bed text
);
INSERT INTO vendor.census VALUES
    (1, 501, 12, 'ADM', '2022-03-01 10:00', '14A'),
    (2, 501, 12, 'DIS', '2022-06-01 09:00', NULL),
    (3, 501, 12, 'ADM', '2023-09-15 11:00', '21B'),
    (4, 501, 12, 'HOSP', '2024-01-03 02:10', NULL),
    (5, 501, 12, 'RET', '2024-01-08 15:00', NULL),
    (6, 502, 12, 'ADM', '2023-01-10 14:00', '3');

-- One row for each round, and a column for each vital sign.
CREATE TABLE vendor.vitals (
    vitals_no integer PRIMARY KEY,
    client_no integer,
    taken_dt timestamp,
    bp text,
    pulse integer,
    weight_lb numeric,
    height_in numeric,
    strikeout_dt timestamp
);
INSERT INTO vendor.vitals VALUES
    (1, 501, '2022-03-01 11:00', '140/82', 80, 158, 65, NULL),
    (2, 501, '2024-02-01 08:00', '132/78', 72, 150, NULL, NULL),
    (3, 501, '2024-02-15 08:00', '98/60', 110, 105, NULL, '2024-02-15 09:00');

CREATE TABLE vendor.lab_result (
    result_no integer PRIMARY KEY,
    client_no integer,
    collected_dt timestamp,
    test_name text,
    result text,
    uom text,
    result_status text
);
INSERT INTO vendor.lab_result VALUES
    (1, 501, '2024-01-20 06:00', 'HGB', '9.1 L', 'g/dL', 'F'),
    (2, 501, '2024-01-20 06:00', 'CREAT-S', '1100', 'ug/dL', 'F');

CREATE TABLE vendor.diagnosis (client_no integer, dx_code text, entered_dt timestamp);
INSERT INTO vendor.diagnosis VALUES (501, 'I50.9', '2023-09-15 12:00');
