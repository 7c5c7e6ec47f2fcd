"""The observations of some subjects, read through the catalogue."""

import json
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import TRENDS
from tgage_jobs.catalogue.rules import MEASURE_NUMBERS, rules_for
from tgage_jobs.warehouse.mirror import Mirror

WINDOW_DAYS = 365
# BMI stands in for weight where a site charts only that.
_TRENDED = [MEASURE_NUMBERS[name] for name in {*TRENDS.values(), "bmi"}]


class Readings:
    """A subject is a row with `resident_id`, `facility_id` and `index_date`.

    Results name it in `subject`, by its label in the index of `subjects`.
    """

    def __init__(
        self,
        mirror: Mirror,
        subjects: pd.DataFrame,
        window_days: int = WINDOW_DAYS,
        measures: Collection[str] = tuple(MEASURES),
    ) -> None:
        self._mirror = mirror
        self._subjects = subjects
        self._window_days = window_days
        self._measure_numbers = {MEASURE_NUMBERS[name] for name in measures}

    def latest(self, only: Sequence[str] = ()) -> pd.DataFrame:
        """One row for each subject and measure that has any observation. `only` names columns."""
        columns = ["subject_number", "measure_number", *only] if only else ["*"]
        return self._query(
            "latest_reading", self._subjects, columns=columns, rules=self._rules, trended=_TRENDED
        )

    def rejected(self, among: Collection[int]) -> pd.DataFrame:
        """The observations of these subjects that cannot be used, each with its reason."""
        return self._query("rejected_reading", self._subjects.loc[among], rules=self._rules)

    def rejections(self) -> pd.DataFrame:
        """The number of observations that cannot be used, by `measure` and `reason`."""
        return self._query("rejection_count", self._subjects, rules=self._rules)

    def spellings(self) -> pd.DataFrame:
        """The number of observations by `code`, `unit` and `status`, catalogued or not."""
        return self._query("spelling_count", self._subjects)

    def days(self) -> pd.DataFrame:
        """The days on which each facility had readings."""
        return self._query("reading_day", self._subjects, rules=self._rules)

    def counts(self) -> pd.Series:
        """The number of observations by `facility_id` and `measure`, usable or not."""
        by_code = self._query("code_count", self._subjects)
        measures = {
            code: [match.measure.name for match in self._mirror.catalogue.matches(code)]
            for code in by_code.code.unique()
        }
        by_measure = by_code.assign(measure=by_code.code.map(measures)).explode("measure")
        return by_measure.groupby(["facility_id", "measure"]).readings.sum()

    @cached_property
    def _rules(self) -> str:
        # Only the spellings that occur are looked up, so no row pays for case folding or a regex.
        spellings = self._query("spelling", self._subjects)
        rules = [
            vars(rule)
            for spelling in spellings.itertuples(index=False)
            for rule in rules_for(self._mirror.catalogue, *spelling)
            if rule.measure_number in self._measure_numbers
        ]
        return json.dumps(rules, ensure_ascii=False)

    def _query(self, name: str, subjects: pd.DataFrame, **parameters: Any) -> pd.DataFrame:
        group_numbers, facility_ids = pd.factorize(subjects.facility_id)
        found = self._mirror.query(
            name,
            resident_ids=subjects.resident_id.tolist(),
            index_dates=subjects.index_date.to_numpy("datetime64[D]").tolist(),
            group_numbers=group_numbers.tolist(),
            window_days=self._window_days,
            **parameters,
        )
        if "subject_number" in found:
            found["subject"] = subjects.index[found.pop("subject_number")]
        if "measure_number" in found:
            found["measure"] = pd.Categorical.from_codes(found.pop("measure_number"), [*MEASURES])
        if "group_number" in found:
            found["facility_id"] = np.asarray(facility_ids)[found.pop("group_number")]
        return found
