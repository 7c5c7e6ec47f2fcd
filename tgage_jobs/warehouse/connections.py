"""Transactions whose errors are safe to log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from tgage_jobs.errors import TGAgeError, TransientError

Connection = psycopg.Connection[Any]
Result = TypeVar("Result")

_ATTEMPTS = 4
# Lost connection, rollback, out of resources, lock not available, shutdown or cancel, I/O error.
_PASSING_STATES = ("08", "40", "53", "55P03", "57", "58")
# Messages of these classes name tables, columns and privileges. The others may quote a value.
_QUOTABLE_STATES = ("25", "3F", "42")


class ConflictError(TransientError):
    """A standby cancelled the query, or two writers met. Starting again at once is safe."""


class LostConnectionError(TransientError):
    """The server ended a connection, and its reason did not arrive."""


def connect(url: str, server: str) -> Connection:
    try:
        options = conninfo_to_dict(url)
    except psycopg.Error:
        raise TGAgeError(
            f"The URL of {server} is not valid. Percent-encode any @, /, % or space in a password."
        ) from None
    defaults: dict[str, Any] = {
        "connect_timeout": 10,
        "application_name": "tgage",
        "keepalives_idle": 60,
    }
    try:
        return psycopg.connect(
            psycopg.conninfo.make_conninfo("", **(defaults | options), client_encoding="utf8"),
            # A prepared plan would ignore how many residents the next call asks about.
            prepare_threshold=None,
        )
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0].removeprefix("connection failed: ")
        raise TransientError(f"Cannot reach {server}: {cause}") from None


@contextmanager
def transaction(url: str, server: str, step: str) -> Iterator[Connection]:
    """Commit when the block ends well. `step` completes the sentence "Could not …"."""
    with reported_as(step), connect(url, server) as connection, connection.transaction():
        yield connection


@contextmanager
def reported_as(step: str) -> Iterator[None]:
    """Replace Postgres's errors, which quote residents' values, with the step and SQLSTATE."""
    try:
        yield
    except psycopg.Error as error:
        raise _without_values(error, step) from None


def retrying_conflicts(work: Callable[[], Result]) -> Result:
    for attempt in range(_ATTEMPTS - 1):
        try:
            return work()
        except ConflictError:
            time.sleep(2**attempt / 2)
    return work()


def _without_values(error: psycopg.Error, step: str) -> TGAgeError:
    state = error.sqlstate
    if state is None:
        if isinstance(error, psycopg.OperationalError):
            return LostConnectionError(f"Could not {step}: the connection to Postgres was lost.")
        return TGAgeError(f"Could not {step}: {type(error).__name__} in the database driver.")
    cause = error.diag.message_primary if state.startswith(_QUOTABLE_STATES) else None
    constraint = f", constraint {name}" if (name := error.diag.constraint_name) else ""
    message = f"Could not {step}: {cause or type(error).__name__} (SQLSTATE {state}{constraint})."
    if state in ("40001", "40P01"):
        return ConflictError(message)
    return TransientError(message) if state.startswith(_PASSING_STATES) else TGAgeError(message)
