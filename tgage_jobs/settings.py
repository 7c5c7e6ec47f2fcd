"""The TGAGE_* variables, typed and checked."""

import difflib
import os
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar
from zoneinfo import ZoneInfo

from pydantic import (
    DirectoryPath,
    Field,
    FilePath,
    ImportString,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from tgage_jobs.clocks.registry import CLOCKS
from tgage_jobs.errors import TGAgeError

_PREFIX = "TGAGE_"


class DagSettings(BaseSettings):
    """All that parsing a DAG reads. It names no file, since only the workers may have those."""

    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    timezone: ZoneInfo = ZoneInfo("UTC")
    nightly_schedule: str = "0 4 * * *"
    refit_schedule: str = "0 12 1 * *"
    maintenance_schedule: str = "0 22 * * *"
    gpu_queue: str | None = None
    gpu_fallback: bool = True
    retry_seconds: int = Field(120, ge=1)
    notify_email: str | None = None
    notifier: ImportString | None = None


class Settings(DagSettings):
    home: Path = Field(Path("~/.local/share/tgage"), validate_default=True)
    database_url: SecretStr | None = None
    mirror_url: SecretStr | None = None
    mirror_schema: str = Field("ehr", max_length=63)
    mirror_sql: DirectoryPath | None = None
    site_catalogue: FilePath | None = None
    expectations_dir: DirectoryPath | None = None
    evaluation_dir: Path | None = None

    deaths_complete_through: date | None = None
    landmark_days: int = Field(30, ge=0, le=365)
    min_age: int = Field(18, ge=0, le=110)
    primary_clock: str = "tgage_plus"
    seed: int = Field(0, ge=0, lt=2**31)

    tabpfn_weights: str = "v2"
    tabpfn_estimators: int = Field(8, ge=1, le=64)
    lmage_encoder: str = "medicalai/ClinicalBERT"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    max_shards: int = Field(32, ge=1, le=1024)

    keep_cache_days: int = Field(14, ge=1, le=36_500)
    keep_log_days: int = Field(90, ge=1, le=36_500)
    keep_quarantine_days: int = Field(90, ge=0, le=36_500)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("database_url", "mirror_url")
    @classmethod
    def _postgres_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is None:
            return None
        scheme, separator, rest = url.get_secret_value().strip().partition("://")
        # SQLAlchemy and Airflow name a driver after a plus sign; libpq does not.
        if not separator or scheme.partition("+")[0] not in ("postgres", "postgresql"):
            raise ValueError("it should look like postgresql://user:password@host/database")
        return SecretStr(f"postgresql://{rest}")

    @field_validator("primary_clock")
    @classmethod
    def _known_clock(cls, clock: str) -> str:
        if clock not in CLOCKS:
            raise ValueError(f"it should be one of {', '.join(CLOCKS)}")
        return clock

    def run_date(self, as_of: date | None) -> date:
        """The date asked for, or the operator's today."""
        today = datetime.now(self.timezone).date()
        if as_of is not None and as_of > today:
            raise TGAgeError(f"{as_of} is in the future: it is {today} in {self.timezone}.")
        return as_of or today


Loaded = TypeVar("Loaded", bound=DagSettings)


def load_settings(**overrides: Any) -> Settings:
    return _load(Settings, overrides)


def load_dag_settings() -> DagSettings:
    return _load(DagSettings, {})


def _load(kind: type[Loaded], overrides: dict[str, Any]) -> Loaded:
    """Read the environment. Errors name the variable and never its value, which may be secret."""
    _refuse_misspellings()
    try:
        return kind(**overrides)
    except ValidationError as error:
        first = error.errors()[0]
        name = _PREFIX + str(first["loc"][0]).upper()
        cause = first["msg"].removeprefix("Value error, ")
        raise TGAgeError(f"{name} is not valid: {cause[0].lower()}{cause[1:]}.") from None


def _refuse_misspellings() -> None:
    # Only near misses: platforms inject variables of their own, such as TGAGE_SERVICE_HOST.
    known = [name.upper() for name in Settings.model_fields]
    for variable in os.environ:
        name = variable.removeprefix(_PREFIX)
        if name == variable or name.upper() in known:
            continue
        if close := difflib.get_close_matches(name.upper(), known, n=1, cutoff=0.85):
            raise TGAgeError(f"{variable} is not a setting. Did you mean {_PREFIX}{close[0]}?")
