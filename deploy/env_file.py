"""Writes the compose file's .env, with new secrets. Needs nothing but Python.

Usage: python3 deploy/env_file.py [FILE]
"""

import base64
import os
import re
import secrets
import sys
from pathlib import Path

_PASSWORDS = (
    "AIRFLOW_ADMIN_PASSWORD",
    "AIRFLOW_DB_PASSWORD",
    "POSTGRES_PASSWORD",
    "REDIS_PASSWORD",
    "RESULTS_DB_PASSWORD",
)
_SIGNING_KEYS = ("AIRFLOW_JWT_SECRET", "AIRFLOW_SESSION_SECRET")
_OPENING = """\
# Keep this file private, and back it up. Any TGAGE_* setting may go here: see docs/deployment.md.
# TGAGE_TIMEZONE=America/Chicago
# TGAGE_MIRROR_URL=postgresql://reader:password@ehr-replica/ehr
# TGAGE_NOTIFY_EMAIL=data-team@example.org
# AIRFLOW_CONN_SMTP_DEFAULT=smtp://user:password@mail:587?disable_ssl=true&from_email=tgage@example.org
"""


def add_missing_secrets(path: Path) -> None:
    """A secret that is there stays, since the databases were made with it."""
    fresh = {name: secrets.token_hex(16) for name in _PASSWORDS}
    fresh.update({name: secrets.token_hex(32) for name in _SIGNING_KEYS})
    fresh["AIRFLOW_FERNET_KEY"] = base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        os.fchmod(file.fileno(), 0o600)
        text = file.read()
        present = re.findall(r"^(\w+)=\S", text, re.MULTILINE)
        if lines := [f"{name}={value}\n" for name, value in fresh.items() if name not in present]:
            file.writelines(["" if text else _OPENING, "\n", *lines])


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1] / ".env"
    add_missing_secrets(target)
    print(f"The secrets are in {target}. Airflow's login is admin, with AIRFLOW_ADMIN_PASSWORD.")
