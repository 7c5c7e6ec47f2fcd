"""The paper's three feature sets, chosen on training rows."""

import pandas as pd
from sklearn.feature_selection import mutual_info_regression

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import FEEDS
from tgage_jobs.clocks.age_gap.health import health_group
from tgage_jobs.clocks.holdout import sample_residents

# The domains are the paper's. Their members are our reading, and model-labelled.
DOMAINS = {
    "anemia": ("hemoglobin", "hematocrit", "rbc", "rdw", "mcv", "mch", "mchc"),
    "adiposity": ("waist", "bmi"),
    "inflammation": ("crp", "wbc", "lymphocyte_pct", "neutrophil_pct", "platelets"),
    "kidney": ("creatinine", "bun", "uric_acid"),
    "lung": ("fev1", "fvc"),
    "metabolism": ("hba1c", "total_cholesterol", "alp", "alt", "ast", "ggt"),
    "nutrition": ("albumin", "total_protein", "calcium", "phosphorus"),
}
BASE_SIZE = 13
MORBIDITY = ("fasting_glucose", "sbp", "dbp", "ldl", "triglycerides", "hdl")
CANDIDATES = (*MEASURES, *FEEDS["diagnoses"], *FEEDS["medications"])

TOP_SHARE = 0.1
FEWEST_VALUES = 20
_ROWS_FOR_RANKING = 5_000
_STATISTICS = ["pearson", "spearman", "mutual_information"]


def usable(rows: pd.DataFrame) -> tuple[str, ...]:
    """Features that are under half missing, and not the same in nearly every row."""
    return tuple(
        name
        for name in CANDIDATES
        if rows[name].isna().mean() < 0.5
        and rows[name].count() - rows[name].value_counts().max() >= FEWEST_VALUES
    )


def choose(rows: pd.DataFrame, feature_set: str, seed: int) -> tuple[str, ...]:
    available = usable(rows)
    if feature_set == "entire":
        return available
    base = base_set(relations_to_age(rows, available, seed))
    if feature_set == "base":
        return base
    # Where few fast, glucose at any hour stands in.
    added = MORBIDITY if "fasting_glucose" in available else ("glucose", *MORBIDITY)
    return base + tuple(name for name in added if name in available)


def relations_to_age(rows: pd.DataFrame, features: tuple[str, ...], seed: int) -> pd.DataFrame:
    """For each measure in the entire and the normal population: three relations, and their ranks.

    `rank` is the mean of the three ranks by size, as a share: the lower the stronger. `top_tenth`
    marks those in the strongest tenth by any of the three.
    """
    tables = []
    populations = {"entire": rows, "normal": rows[health_group(rows) == "normal"]}
    for population, members in populations.items():
        sample = sample_residents(members, _ROWS_FOR_RANKING, seed)
        table = pd.DataFrame(
            [
                (population, name, *_relations(pairs[name], pairs["age"], seed))
                for name in features
                if name in MEASURES
                and len(pairs := sample[[name, "age"]].dropna()) >= FEWEST_VALUES
                and pairs.nunique().min() > 1
            ],
            columns=["population", "feature", *_STATISTICS],
        )
        ranks = table[_STATISTICS].astype(float).abs().rank(ascending=False, pct=True)
        tables.append(
            table.assign(rank=ranks.mean(axis=1), top_tenth=ranks.min(axis=1) <= TOP_SHARE)
        )
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def base_set(relations: pd.DataFrame) -> tuple[str, ...]:
    """Each domain's strongest measure, then the domains' others: first those in a top tenth."""
    domain_of = {name: domain for domain, names in DOMAINS.items() for name in names}
    ranked = (
        relations[relations["feature"].isin(domain_of)]
        .groupby("feature")
        .agg(top_tenth=("top_tenth", "any"), rank=("rank", "mean"))
        .sort_values(["top_tenth", "rank"], ascending=[False, True])
        .index
    )
    follows = ranked.map(domain_of).duplicated()
    return (*ranked[~follows], *ranked[follows])[:BASE_SIZE]


def _relations(values: pd.Series, ages: pd.Series, seed: int) -> tuple[float, float, float]:
    information = mutual_info_regression(values.to_frame().astype(float), ages, random_state=seed)
    return values.corr(ages), values.corr(ages, method="spearman"), float(information[0])
