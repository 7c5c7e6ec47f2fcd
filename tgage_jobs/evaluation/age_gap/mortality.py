"""The gap and death. Each function takes one model's gaps for one sex, a row a resident."""

import numpy as np
import pandas as pd
from lifelines.statistics import logrank_test, multivariate_logrank_test
from scipy.stats import t as student

from tgage_jobs.clocks.age_gap.adjustment import cox_on_age_and_gap
from tgage_jobs.clocks.interface import DAYS_PER_YEAR
from tgage_jobs.evaluation.metrics import concordance_at_equal_age
from tgage_jobs.evaluation.report import FEWEST_SHOWN

HEALTHY, REFERENCE, UNHEALTHY = "healthy (gap < −1)", "reference", "unhealthy (gap > 1)"

_REGRESSIONS = (
    ("age",),
    ("biological_age",),
    ("gap",),
    ("biological_age", "age"),
    ("gap", "age"),
    ("gap", "age", "index_year"),
)


def beyond_age(rows: pd.DataFrame) -> dict[str, float]:
    """By Cox models. `years_borne_out` is 1 if a year of gap weighs as much as a year of age."""
    cox = cox_on_age_and_gap(rows, rows["gap"])
    gap = cox.loc["gap"]
    figures = {
        "hazard_ratio": gap["exp(coef)"],
        "low": gap["exp(coef) lower 95%"],
        "high": gap["exp(coef) upper 95%"],
        "p": gap["p"],
        "c_at_equal_age": concordance_at_equal_age(rows, rows["gap"].to_numpy(float)),
    }
    if "years" in rows:
        of_years = cox_on_age_and_gap(rows, rows["years"])["coef"]
        figures["years_borne_out"] = of_years["gap"] / of_years["age"]
    return figures


def time_to_death(rows: pd.DataFrame) -> pd.DataFrame:
    """Least squares of the years to death among those who died. Figures are the first term's."""
    dead = rows[rows["died"]]
    dead = dead.assign(
        biological_age=dead["age"] + dead["years"],
        index_year=(dead["index_date"] - dead["index_date"].min()).dt.days / DAYS_PER_YEAR,
    )
    time, lines = dead["time"].to_numpy(float), []
    for terms in _REGRESSIONS:
        design = np.column_stack([dead[list(terms)].to_numpy(float), np.ones(len(dead))])
        inverse = np.linalg.pinv(design)
        slopes = inverse @ time
        residuals, freedom = time - design @ slopes, len(dead) - design.shape[1]
        error = np.sqrt(residuals @ residuals / freedom * (inverse[0] @ inverse[0]))
        lines.append(
            {
                "term": terms[0],
                "adjusted_for": ", ".join(terms[1:]),
                "deaths": len(dead),
                "slope": slopes[0],
                "p": 2 * student.sf(abs(slopes[0] / error), freedom),
                "r2": 1 - residuals.var() / time.var(),
                "pearson": dead[terms[0]].corr(dead["time"]) if len(terms) == 1 else np.nan,
            }
        )
    return pd.DataFrame(lines)


def with_gap_groups(rows: pd.DataFrame) -> pd.DataFrame:
    sides = [rows["gap"] < -1, rows["gap"] > 1]
    return rows.assign(group=np.select(sides, [HEALTHY, UNHEALTHY], REFERENCE))


def log_rank(rows: pd.DataFrame) -> pd.DataFrame:
    """Each outer group against the reference, and on the reference's line all three together."""
    rows = with_gap_groups(rows)
    lines: list[dict[str, object]] = []
    middle = rows[rows["group"] == REFERENCE]
    for name in (HEALTHY, REFERENCE, UNHEALTHY):
        own = rows[rows["group"] == name]
        if len(own) < FEWEST_SHOWN:
            lines.append({"group": name})
            continue
        if name == REFERENCE:
            test = multivariate_logrank_test(rows["time"], rows["group"], rows["died"])
        else:
            test = logrank_test(own["time"], middle["time"], own["died"], middle["died"])
        deaths = own["died"].sum()
        lines.append(
            {
                "group": name,
                "n": len(own),
                "mean_age": own["age"].mean(),
                "deaths": deaths if deaths >= FEWEST_SHOWN else np.nan,
                "p": test.p_value,
            }
        )
    table = pd.DataFrame(lines, columns=["group", "n", "mean_age", "deaths", "p"])
    return table.astype({"n": "Int64", "deaths": "Int64"})
