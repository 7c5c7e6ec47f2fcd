"""Whether a clock's risks are the right size. Rows come with their `risk_*` columns."""

import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter

from tgage_jobs.clocks.calibration import first_spans, observed_over_expected
from tgage_jobs.clocks.censoring import HORIZON, count_deaths, still_followed
from tgage_jobs.clocks.interface import HORIZONS
from tgage_jobs.clocks.risk_clock import RISK_COLUMNS
from tgage_jobs.evaluation.report import FEWEST_SHOWN
from tgage_jobs.evaluation.split import first_of_each_resident

_RESIDENTS_A_BIN = 100


def brier(time: np.ndarray, died: np.ndarray, risk: np.ndarray, horizon: float) -> float:
    """The mean squared error of a risk, with known outcomes weighted for censoring (Graf 1999)."""
    dead, alive = died & (time <= horizon), time > horizon
    followed = still_followed(time, died, np.where(dead, time, np.nextafter(horizon, np.inf)))
    known = dead | alive
    return float(((dead - risk)[known] ** 2 / followed[known]).sum() / len(time))


def deaths_over_expected(rows: pd.DataFrame, horizon: float = HORIZON) -> dict[str, float]:
    spans = first_spans(rows, horizon)
    return observed_over_expected(spans, rows[RISK_COLUMNS].to_numpy(float)) or {}


def horizons_reached(rows: pd.DataFrame) -> list[int]:
    """Those that enough residents outlived, and died within."""
    return [
        years
        for years in HORIZONS
        if rows["resident_id"][rows["time"] > years].nunique() >= FEWEST_SHOWN
        and count_deaths(rows[rows["time"] <= years]) >= FEWEST_SHOWN
    ]


def by_horizon(rows: pd.DataFrame) -> pd.DataFrame:
    time, died = rows["time"].to_numpy(float), rows["died"].to_numpy(bool)
    lines = []
    for years in horizons_reached(rows):
        risk, observed = rows[f"risk_{years}y"].to_numpy(float), _observed(rows, years)["observed"]
        ratio = deaths_over_expected(rows, years)
        lines.append(
            {
                "years": years,
                "predicted": risk.mean(),
                "observed": observed,
                "observed_over_expected": ratio["estimate"],
                "low": ratio["low"],
                "high": ratio["high"],
                "brier": brier(time, died, risk, years),
                "brier_of_one_risk_for_all": observed * (1 - observed),
            }
        )
    return pd.DataFrame(lines)


def by_predicted_risk(rows: pd.DataFrame, years: int) -> pd.DataFrame:
    """Predicted and observed risk in up to ten bins of equal size, from one row a resident."""
    rows = first_of_each_resident(rows)
    risk = rows[f"risk_{years}y"]
    bins = int(np.clip(len(rows) // _RESIDENTS_A_BIN, 1, 10))
    lines = [
        {"years": years, "residents": len(own), "predicted": risk[own.index].mean()}
        | _observed(own, years)
        for _, own in rows.groupby(pd.qcut(risk.rank(method="first"), bins, labels=False))
    ]
    return pd.DataFrame(lines)


def _observed(rows: pd.DataFrame, years: float) -> dict[str, float]:
    fitted = KaplanMeierFitter().fit(rows["time"], rows["died"])
    low, high = sorted(1 - fitted.confidence_interval_.loc[:years].iloc[-1])
    return {"observed": 1 - fitted.predict(years), "low": low, "high": high}
