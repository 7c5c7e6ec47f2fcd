"""Tables III and V, and the intervals of one model's lead over another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from tgage_jobs.clocks.censoring import count_deaths
from tgage_jobs.clocks.holdout import sample_residents
from tgage_jobs.clocks.interface import HORIZONS
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.evaluation.bootstrap import Interval, paired_bootstrap
from tgage_jobs.evaluation.discrimination import discrimination, summary_figure
from tgage_jobs.evaluation.held_out import Entry
from tgage_jobs.evaluation.report import FEWEST_SHOWN

_RESAMPLED_ROWS = 10_000
_NO_INTERVAL = Interval(np.nan, np.nan, np.nan)


class Comparison:
    """Entries on the same rows. A pair is compared on those of them that both scored."""

    def __init__(self, rows: pd.DataFrame, entries: Sequence[Entry], seed: int) -> None:
        self.rows = rows[["resident_id", "sex", "time", "died"]]
        self.entries = {entry.name: entry for entry in entries}
        self._seed = seed
        self._scores = pd.DataFrame(
            {
                entry.name: np.nan if entry.results is None else entry.results["score"]
                for entry in entries
            },
            index=rows.index,
        )

    def by_sex(self) -> pd.DataFrame:
        """A row for each model and sex. Where a figure is missing, `note` says why."""
        return pd.concat(map(self._by_sex, self.entries.values()), ignore_index=True)

    def best(self, names: Iterable[str]) -> str:
        """The one with the highest summary figure, on the rows that they all scored."""
        judged = [name for name in names if self._scores[name].notna().any()]
        scores = self._scores[judged].dropna()
        rows = self.rows.loc[scores.index]
        return max(
            judged, key=lambda name: summary_figure(rows, scores[name].to_numpy(), _sound(rows))
        )

    def intervals(self, pairs: Iterable[tuple[str, str | None]]) -> pd.DataFrame:
        """For each (model, over): the lead of its summary figure, or with no `over` the figure."""
        wanted = list(dict.fromkeys(pairs))
        on_same_rows = defaultdict(list)
        for pair in wanted:
            scored = self._scores[list(filter(None, pair))].notna().all(axis=1)
            on_same_rows[scored.to_numpy().tobytes()].append(pair)
        found = {}
        for mask, group in on_same_rows.items():
            rows = self.rows[np.frombuffer(mask, bool)]
            for pair, interval in self._intervals(rows, group).items():
                found[pair] = {"model": pair[0], "over": pair[1], "rows": len(rows)}
                found[pair] |= interval._asdict()
        columns = ["model", "over", "rows", *Interval._fields]
        return pd.DataFrame([found[pair] for pair in wanted], columns=columns)

    def _by_sex(self, entry: Entry) -> pd.DataFrame:
        score = self._scores[entry.name].dropna()
        rows = self.rows.loc[score.index]
        table = discrimination(rows, score.to_numpy()).where(_sound(rows))
        notes = []
        for sex in SEXES:
            own, said = rows["sex"] == sex, [entry.note]
            if entry.results is not None:
                if len(rows) < len(self.rows):
                    said.append(f"It scored only {len(rows):,} of the {len(self.rows):,} rows.")
                if table.loc[sex].isna().any():
                    said.append(
                        f"A figure needs {FEWEST_SHOWN} deaths and as many who outlived it."
                    )
                elif score[own].nunique() == 1:
                    said.append("It is the same in all test rows, and so ranks nobody.")
            notes.append(" ".join(filter(None, said)))
        table = table.assign(
            rows=rows["sex"].value_counts().reindex(list(SEXES), fill_value=0),
            backbone=entry.backbone,
            note=notes,
        ).reset_index()
        table.insert(0, "model", entry.name)
        return table

    def _intervals(
        self, rows: pd.DataFrame, pairs: list[tuple[str, str | None]]
    ) -> Mapping[tuple[str, str | None], Interval]:
        sound = _sound(rows)
        if not sound.any():
            return dict.fromkeys(pairs, _NO_INTERVAL)
        scores = self._scores[sorted({name for pair in pairs for name in pair if name})]
        figures = {
            name: summary_figure(rows, scores[name][rows.index].to_numpy(), sound)
            for name in scores
        }
        # A standard error shrinks with the root of the size, so a sample of residents tells it.
        sample = sample_residents(rows, _RESAMPLED_ROWS, self._seed)
        draws = paired_bootstrap(
            lambda drawn, score: summary_figure(drawn, score, sound),
            sample,
            dict(scores.loc[sample.index].items()),
            self._seed,
        )
        intervals = {}
        for name, over in pairs:
            sampled = draws.lead(name, over) if over else draws.of(name)
            margin = (sampled.high - sampled.low) / 2 * np.sqrt(len(sample) / len(rows))
            estimate = figures[name] - (figures[over] if over else 0)
            intervals[name, over] = Interval(estimate, estimate - margin, estimate + margin)
        return intervals


def _sound(rows: pd.DataFrame) -> np.ndarray:
    """By sex and figure: whether enough residents died, and outlived the horizon, to give it."""
    enough = []
    for sex in SEXES:
        own = rows[rows["sex"] == sex]
        counts = [count_deaths(own)]
        for years in HORIZONS:
            within = own["time"] <= years
            counts.append(min(count_deaths(own[within]), own["resident_id"][~within].nunique()))
        enough.append(np.array(counts) >= FEWEST_SHOWN)
    return np.array(enough)
