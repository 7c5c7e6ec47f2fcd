-- Run once, by psql, when the Postgres container finds its volume empty.
-- Neither role can enter the other's database.
\getenv airflow_password AIRFLOW_DB_PASSWORD
\getenv results_password RESULTS_DB_PASSWORD

CREATE ROLE airflow LOGIN PASSWORD :'airflow_password';  -- noqa: PRS
CREATE ROLE tgage LOGIN PASSWORD :'results_password';
CREATE DATABASE airflow OWNER airflow;
CREATE DATABASE tgage OWNER tgage;
REVOKE CONNECT ON DATABASE airflow, tgage FROM public;
