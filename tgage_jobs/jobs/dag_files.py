"""Hands the DAG files to a site's own Airflow."""

import shutil
from pathlib import Path

from tgage_jobs.errors import TGAgeError
from tgage_jobs.resources import DAGS_DIR


def copy_dag_files(folder: Path) -> list[Path]:
    files = sorted(DAGS_DIR.glob("tgage_*.py"))
    if not files:
        raise TGAgeError(f"{DAGS_DIR} has no DAG files. Install TGAge again.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return [shutil.copyfile(file, folder / file.name) for file in files]
    except OSError as error:
        raise TGAgeError(f"Cannot copy the DAG files into {folder}: {error}") from None
