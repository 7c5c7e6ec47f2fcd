"""The study's tables, from the gaps of every model, sex and seed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from tgage_jobs.clocks.age_gap.health import GROUPS
from tgage_jobs.clocks.age_gap.presets import Choices
from tgage_jobs.errors import TGAgeError
from tgage_jobs.evaluation.age_gap import morbidity, mortality
from tgage_jobs.evaluation.age_gap.splits import OURS
from tgage_jobs.evaluation.bootstrap import paired_bootstrap
from tgage_jobs.evaluation.metrics import concordance_at_equal_age


def for_each(
    gaps: pd.DataFrame,
    table: Callable[[pd.DataFrame], pd.DataFrame],
    keys: Sequence[str] = ("model", "sex"),
) -> pd.DataFrame:
    tables = {key: table(own) for key, own in gaps.groupby(list(keys), sort=False, observed=True)}
    return pd.concat(tables, names=keys).reset_index(list(keys)).reset_index(drop=True)


def each_resident_once(gaps: pd.DataFrame) -> pd.DataFrame:
    """The splits overlap. Whoever is tested twice keeps the first split's gap."""
    return gaps.drop_duplicates(["model", "resident_id"])


def verdict(rows: pd.DataFrame) -> pd.DataFrame:
    """One line: does this gap follow health and death, and not age?"""
    groups = morbidity.by_health(rows).set_index("group").loc[list(GROUPS)]

    def rises(column: str) -> bool | None:
        means = groups[column].to_numpy()
        return None if np.isnan(means).any() else bool((np.diff(means) > 0).all())

    line = {
        "n": len(rows),
        "deaths": int(rows["died"].sum()),
        **groups["gap"],
        "rises": rises("gap"),
        "rises_at_equal_age": rises("gap_at_equal_age"),
        "r_with_age": rows["gap"].corr(rows["age"]),
        **mortality.beyond_age(rows),
    }
    return pd.DataFrame([line])


def over_seeds(by_seed: pd.DataFrame) -> pd.DataFrame:
    """Means, but the largest p, and a rise only if every split has it."""
    means = [*GROUPS, "r_with_age", "hazard_ratio", "c_at_equal_age", "years_borne_out"]

    def always(flags: pd.Series) -> bool | None:
        return None if flags.isna().any() else bool(flags.all())

    return by_seed.groupby(["model", "sex"], sort=False, observed=True, as_index=False).agg(
        **{name: (name, "mean") for name in means},
        largest_p=("p", "max"),
        rises=("rises", always),
        rises_at_equal_age=("rises_at_equal_age", always),
    )


def leads(gaps: pd.DataFrame, seed: int) -> pd.DataFrame:
    """For one sex: age_gap's C-index at equal age less each baseline's, on the same resamples."""
    by_model = gaps.pivot(index="resident_id", columns="model", values="gap").dropna()
    rows = gaps[gaps["model"] == OURS].set_index("resident_id").loc[by_model.index].reset_index()
    draws = paired_bootstrap(concordance_at_equal_age, rows, dict(by_model.items()), seed)
    rivals = [name for name in gaps["model"].unique() if name != OURS]
    return pd.DataFrame(
        [(name, *draws.lead(OURS, name)) for name in rivals],
        columns=["over", "lead", "low", "high"],
    )


def grid_table(cells: Iterable[tuple[Choices, pd.DataFrame | str]]) -> pd.DataFrame:
    def judged(found: pd.DataFrame | str) -> pd.DataFrame:
        try:
            if not isinstance(found, str):
                return for_each(found, verdict, ["sex"]).assign(note="")
        except TGAgeError as error:
            found = str(error)
        return pd.DataFrame({"note": [found]})

    table = pd.concat([judged(found).assign(**asdict(choices)) for choices, found in cells])
    figures = [*GROUPS, "rises", "r_with_age", "hazard_ratio", "p", "c_at_equal_age"]
    return table.reindex(columns=["population", "features", "sex", *figures, "note"])
