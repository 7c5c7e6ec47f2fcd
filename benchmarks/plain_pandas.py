"""The baseline for extraction: filter in SQL, clean and pivot in pandas, write with `to_sql`.

It knows only the spellings that the synthetic operator uses, which spares it some of TGAge's work.
"""

from datetime import date

import pandas as pd
from sqlalchemy import create_engine, text

from tgage_jobs.catalogue import MEASURES, Catalogue
from tgage_jobs.catalogue.spelling import unit_key

_RESIDENTS = """
    SELECT DISTINCT resident_id FROM ehr.encounter JOIN ehr.resident USING (resident_id)
    WHERE admitted_on <= :day AND coalesce(least(discharged_on, death_date) > :day, TRUE)
"""
_OBSERVATIONS = f"""
    SELECT observation_id, resident_id, code, value, coalesce(unit, '') AS unit, status,
        observed_at AT TIME ZONE 'UTC' AS observed_at
    FROM ehr.observation
    WHERE resident_id IN ({_RESIDENTS}) AND observed_at >= :day - 364 AND observed_at < :day + 1
"""
_FLUCTUATING = [name for name, measure in MEASURES.items() if measure.fluctuates]
_KEY = ["resident_id", "measure"]


def extract_clean_and_write(url: str, day: date) -> int:
    """Returns how many observations it read."""
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        connection.execute(text("SET TIME ZONE 'UTC'; SET search_path = public"))
        residents = pd.read_sql(text(_RESIDENTS), connection, params={"day": day})
        rows = _cleaned(pd.read_sql(text(_OBSERVATIONS), connection, params={"day": day}), day)
        features = _pivoted(rows[rows.number.notna()]).reindex(residents.resident_id)
        rejected = rows[rows.number.isna()].drop_duplicates("observation_id")
        features.to_sql("plain_features", connection, if_exists="replace", chunksize=10_000)
        rejected[["observation_id", "code", "value"]].to_sql(
            "plain_quarantine", connection, if_exists="replace", index=False, chunksize=10_000
        )
    return int((rows.part < 2).sum())


def _cleaned(rows: pd.DataFrame, day: date) -> pd.DataFrame:
    rows = rows.merge(_conversions(rows[["code", "unit"]].drop_duplicates()))
    pairs = rows[rows.part > 0]
    halves = pairs.value.str.partition("/")
    systolic, diastolic = (pd.to_numeric(halves[at], errors="coerce") for at in (0, 2))
    rows["number"] = pd.to_numeric(rows.value[rows.part == 0], errors="coerce")
    pressures = systolic.where(pairs.part == 1, diastolic)
    rows.loc[pairs.index, "number"] = pressures.where(systolic > diastolic)
    number = rows.number * rows.factor + rows.offset
    is_usable = number.between(rows.lowest, rows.highest) & (rows.status != "entered-in-error")
    rows["number"] = number.where(is_usable)
    rows["days_ago"] = (pd.Timestamp(day) - rows.observed_at.dt.normalize()).dt.days
    return rows


def _conversions(spellings: pd.DataFrame) -> pd.DataFrame:
    catalogue = Catalogue()
    return pd.DataFrame(
        [
            (
                code,
                unit,
                match.measure.name,
                match.measure.pair_part if match.is_pair else 0,
                *match.measure.conversions().get(unit_key(unit), (None, None)),
                *match.measure.possible,
            )
            for code, unit in spellings.itertuples(index=False)
            for match in catalogue.matches(code)
        ],
        columns=["code", "unit", "measure", "part", "factor", "offset", "lowest", "highest"],
    ).astype({"measure": pd.CategoricalDtype(list(MEASURES))})


def _pivoted(rows: pd.DataFrame) -> pd.DataFrame:
    newest = rows[[*_KEY, "observed_at", "number", "days_ago"]].sort_values("observed_at")
    latest = newest.drop_duplicates(_KEY, keep="last").set_index(_KEY)
    recent = newest[newest.measure.isin(_FLUCTUATING) & (newest.days_ago < 90)]
    three = recent.groupby(_KEY, observed=True).tail(3).groupby(_KEY, observed=True).number
    latest.update(three.median()[three.size() == 3])
    values, days_ago = (
        latest[name].unstack().reindex(columns=list(MEASURES)) for name in ("number", "days_ago")
    )
    bmi = values.weight / (values.height / 100) ** 2
    is_newer = ~(days_ago.bmi <= days_ago.weight) & bmi.between(*MEASURES["bmi"].possible)
    return values.assign(bmi=values.bmi.mask(is_newer, bmi)).round(6)
