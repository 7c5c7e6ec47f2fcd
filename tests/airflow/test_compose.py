"""What docker-compose.yml promises, as far as it can be seen without a Docker engine."""

import os
import re
import subprocess

import psycopg
import pytest
import yaml
from dotenv import dotenv_values

from deploy.compose_file import ROOT
from deploy.env_file import add_missing_secrets
from tgage_jobs.warehouse.cluster import PrivateCluster

TEXT = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]


@pytest.fixture
def env_file(tmp_path):
    add_missing_secrets(tmp_path / ".env")
    return tmp_path / ".env"


def test_ports_are_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}


def test_every_service_that_stays_up_has_a_health_check():
    unchecked = {name for name, service in SERVICES.items() if "healthcheck" not in service}
    assert unchecked == {"init", "demo"}


def test_every_secret_is_generated_and_has_no_default(env_file, tmp_path):
    needed = set(re.findall(r"\$\{?(\w+_(?:PASSWORD|SECRET|KEY))", TEXT))
    assert set(dotenv_values(env_file)) == needed
    assert not re.search(r"(PASSWORD|SECRET|KEY):?-", TEXT)
    add_missing_secrets(tmp_path / "another")
    ours, theirs = (set(dotenv_values(path).values()) for path in (env_file, tmp_path / "another"))
    assert len(ours | theirs) == 2 * len(needed)
    assert env_file.stat().st_mode & 0o777 == 0o600


def test_a_sites_own_env_file_only_gains_what_it_lacks(tmp_path):
    path = tmp_path / ".env"
    path.write_text("REDIS_PASSWORD=mine\nTGAGE_TIMEZONE=America/Denver")
    add_missing_secrets(path)
    once = path.read_text()
    add_missing_secrets(path)
    assert path.read_text() == once
    values = dotenv_values(path)
    assert (values["REDIS_PASSWORD"], values["TGAGE_TIMEZONE"]) == ("mine", "America/Denver")
    assert values["POSTGRES_PASSWORD"]


def test_each_role_can_enter_only_its_own_database(env_file, tmp_path):
    cluster = PrivateCluster(tmp_path)
    url = cluster.start()
    try:
        # The private cluster's owner has the name that the script gives to the results' role.
        with psycopg.connect(url) as connection:
            connection.execute("CREATE ROLE postgres LOGIN SUPERUSER")
        with psycopg.connect(url, user="postgres") as connection:
            connection.execute("ALTER ROLE tgage RENAME TO first_owner")
        script = ["-v", "ON_ERROR_STOP=1", "-f", ROOT / "deploy/databases.sql"]
        psql = ["psql", url.replace("tgage@", "postgres@"), *script]
        subprocess.run(psql, env=os.environ | dotenv_values(env_file), check=True)
        for role, other in (("airflow", "tgage"), ("tgage", "airflow")):
            psycopg.connect(url, user=role, dbname=role).close()
            with pytest.raises(psycopg.OperationalError, match="permission denied"):
                psycopg.connect(url, user=role, dbname=other)
    finally:
        cluster.stop()
