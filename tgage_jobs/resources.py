"""The folders that ship with TGAge: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent

DAGS_DIR = _ROOT / "dags"
SQL_DIR = _ROOT / "sql"
EXPECTATIONS_DIR = _ROOT / "expectations"


def read_sql(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return (SQL_DIR / f"{name}.sql").read_text("utf-8")
