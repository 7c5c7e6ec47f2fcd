"""Tables I and II: who is in the cohort, and who was left out."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tgage_jobs.clocks.censoring import count_deaths
from tgage_jobs.clocks.risk_clock import MIN_MEASURES
from tgage_jobs.evaluation.report import FEWEST_SHOWN
from tgage_jobs.evaluation.split import Fold, count_measured, is_complete


def races(rows: pd.DataFrame) -> pd.Series:
    """Each row's race as most often spelled. Rare ones would point at someone, so are pooled."""
    written = rows["race"].astype("string").str.strip().replace("", pd.NA)
    key = written.str.casefold()
    spelling = written.groupby(key).agg(lambda spellings: spellings.mode()[0])
    is_common = rows["resident_id"].groupby(key).nunique() >= FEWEST_SHOWN
    named = spelling.where(is_common, "Smaller groups")
    return key.map(named).fillna("Not recorded").astype(object)


def overview(encounters: pd.DataFrame) -> pd.DataFrame:
    """Table I. A line has `n`, with its `percent` of residents, or a `mean` and `sd`."""
    residents = encounters.assign(race=races(encounters)).drop_duplicates("resident_id")

    def share(count: int) -> dict[str, float | str]:
        if 0 < count < FEWEST_SHOWN:
            return {"n": f"<{FEWEST_SHOWN}"}
        return {"n": count, "percent": 100 * count / len(residents)}

    def spread(values: pd.Series) -> dict[str, float]:
        return {"mean": values.mean(), "sd": values.std()}

    lines: dict[str, Mapping[str, float | str]] = {
        "Stays": {"n": len(encounters)},
        "Residents": {"n": len(residents)},
        "Age at admission, years": spread(encounters["age"]),
        "Women": share(int((residents["sex"] == "F").sum())),
        "Men": share(int((residents["sex"] == "M").sum())),
        **{f"Race: {race}": share(n) for race, n in residents["race"].value_counts().items()},
        "Facilities": {"n": encounters["facility_id"].nunique()},
        "States and territories": {"n": encounters["state"].nunique()},
        "Days in residence": spread(encounters["days"]),
        "Deaths": share(count_deaths(encounters)),
        "Follow-up, years": spread(encounters["time"]),
        "Years to death, of those who died": spread(encounters["time"][encounters["died"]]),
    }
    table = pd.DataFrame(list(lines.values()), columns=["n", "percent", "mean", "sd"], dtype=object)
    table = table.astype(dict.fromkeys(["percent", "mean", "sd"], float))
    table.insert(0, "characteristic", list(lines))
    return table


def subsets(
    encounters: pd.DataFrame, rows: pd.DataFrame, folds: Sequence[Fold], compared: pd.DataFrame
) -> pd.DataFrame:
    """Table II. Under cross-validation everyone both trains and is tested."""
    if len(folds) == 1:
        encounters, rows = folds[0].reference, folds[0].training
    sets = {
        "Reference, for MRDT": encounters,
        "Training": rows,
        "Training, with all 24 measures": rows[is_complete(rows)],
        "Test": compared,
    }
    return pd.DataFrame({"set": name} | _described(each) for name, each in sets.items())


def _described(rows: pd.DataFrame) -> dict[str, float]:
    residents = rows.drop_duplicates("resident_id")
    counts: dict[str, float] = {"rows": len(rows), "residents": len(residents)}
    if len(residents) < FEWEST_SHOWN:
        return counts
    return counts | {
        "percent_women": 100 * (residents["sex"] == "F").mean(),
        "mean_age": rows["age"].mean(),
        "sd_age": rows["age"].std(),
        "deaths": count_deaths(rows),
        "deaths_within_3y": count_deaths(rows[rows["time"] <= 3]),
    }


def left_out(
    encounters: pd.DataFrame,
    rows: pd.DataFrame,
    obstacles: Mapping[str, int],
    folds: Sequence[Fold],
) -> pd.DataFrame:
    stay = ["resident_id", "admitted_on"]
    has_row = pd.MultiIndex.from_frame(encounters[stay]).isin(pd.MultiIndex.from_frame(rows[stay]))
    test = pd.concat([fold.test for fold in folds])
    untested = rows.drop(test.index)
    seen_before = pd.Series(False, untested.index)
    if len(folds) == 1:
        untested = untested.drop(folds[0].training.index)
        earlier = pd.concat([folds[0].reference["resident_id"], folds[0].training["resident_id"]])
        seen_before = untested["resident_id"].isin(earlier)
    lines = [
        *(("the cohort", reason, count, "rows") for reason, count in obstacles.items()),
        ("the cohort", "no first index date in residence and followed", (~has_row).sum(), "stays"),
        ("the test", "the resident had a stay in the training years", seen_before.sum(), "rows"),
        (
            "the test",
            "lacks one of the 24 measures (--complete-only)",
            (~seen_before).sum(),
            "rows",
        ),
        (
            "Tables III and V",
            f"fewer than {MIN_MEASURES} of the 24 measures",
            (count_measured(test) < MIN_MEASURES).sum(),
            "rows",
        ),
    ]
    table = pd.DataFrame(lines, columns=["left_out_of", "reason", "count", "unit"])
    return table[table["count"] > 0]
