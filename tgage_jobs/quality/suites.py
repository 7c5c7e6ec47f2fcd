"""Runs a Great Expectations suite on a frame. Its results are read here and never stored."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from tgage_jobs.errors import TGAgeError
from tgage_jobs.resources import EXPECTATIONS_DIR


@dataclass(frozen=True)
class Failure:
    """One row that broke one expectation. docs/checks.md explains `kind`."""

    row: Any
    check: str
    message: str
    kind: str
    spoils_census: bool


class Suites:
    """The suites that ship with TGAge, each replaced by a site's file of the same name."""

    def __init__(self, site_dir: Path | None) -> None:
        self._folders = [site_dir, EXPECTATIONS_DIR] if site_dir else [EXPECTATIONS_DIR]

    def failures(self, name: str, frame: pd.DataFrame) -> list[Failure]:
        """`Failure.row` is a label of the frame's index, whose levels a message may quote too."""
        if frame.empty:
            return []
        paths = [folder / f"{name}.json" for folder in self._folders]
        path = next(path for path in paths if path.exists())
        rows = frame.reset_index()
        validation = (
            _batches()
            .get_batch({"dataframe": rows})
            .validate(
                _read_suite(path),
                result_format={"result_format": "COMPLETE", "partial_unexpected_count": 0},
            )
        )
        failures = [
            _failure(path, result.expectation_config, frame.index[at], rows.iloc[at].to_dict())
            for result in validation.results
            if not result.success
            for at in _failing_positions(path, result, len(rows))
        ]
        # Great Expectations returns results in no fixed order.
        return sorted(failures, key=lambda failure: failure.check)

    def require(self, name: str, frame: pd.DataFrame, what: str, next_step: str) -> None:
        if failures := self.failures(name, frame):
            causes = "; ".join(failure.message for failure in failures)
            raise TGAgeError(f"{what} cannot be used: {causes}.\n{next_step}")


def _failing_positions(path: Path, result: Any, length: int) -> list[int]:
    # An expectation that crashed also has `success` false, but has found nothing.
    if not result.result:
        expectation = result.expectation_config
        raise TGAgeError(
            f"In {path}, {expectation.type} could not run on {expectation.kwargs.get('column')}. "
            "Check the column's name and the expectation's arguments."
        )
    # One about a whole column, such as its mean, names no rows and so counts against all.
    return result.result.get("unexpected_index_list", list(range(length)))


def _failure(path: Path, expectation: Any, label: Any, row: dict[str, Any]) -> Failure:
    meta = expectation.meta or {}
    check = expectation.kwargs.get("column", expectation.type)
    try:
        message = meta.get("says", f"{check} failed {expectation.type}").format_map(row)
    except (KeyError, ValueError, IndexError) as error:
        raise TGAgeError(f"In {path}, the message of {check} cannot be filled: {error}") from None
    return Failure(label, check, message, meta.get("kind", "fault"), "spoils_census" in meta)


def _read_suite(path: Path) -> Any:
    import great_expectations as gx

    try:
        return gx.ExpectationSuite(**json.loads(path.read_bytes()))
    except (ValueError, TypeError, gx.exceptions.GreatExpectationsError) as error:
        cause = " ".join(str(error).split())[:300]
        raise TGAgeError(f"{path} is not a valid expectation suite: {cause}") from None


@cache
def _batches() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("tgage").add_dataframe_asset("frame")
    return asset.add_batch_definition_whole_dataframe("whole")
