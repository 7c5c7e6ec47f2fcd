"""Extract, clean and write ten million observations, against `read_sql`, pandas and `to_sql`."""

from functools import partial

import pandas as pd

from benchmarks import plain_pandas
from benchmarks.measuring import print_table
from benchmarks.sites import TODAY, Site, Timing
from tgage_jobs.catalogue import MEASURES
from tgage_jobs.feeds.synthetic import Operator
from tgage_jobs.warehouse import census, shards
from tgage_jobs.warehouse.features import measure_table
from tgage_jobs.warehouse.frames import copy_frame
from tgage_jobs.warehouse.latest import latest_values
from tgage_jobs.warehouse.mirror import Mirror, read_mirror
from tgage_jobs.warehouse.read_ahead import read_ahead
from tgage_jobs.warehouse.reading_tallies import rejected_rows
from tgage_jobs.warehouse.readings import summarise

_TABLES = f"""
    SET search_path = public;
    DROP TABLE IF EXISTS features, rejected;
    CREATE TABLE features (resident_id text, {", ".join(f"{name} float8" for name in MEASURES)});
    CREATE TABLE rejected (observation_id text, code text, value text)
"""
_SAME_MEASURES = " AND ".join(
    f"coalesce(abs(ours.{name} - plain.{name}) < 2e-6, coalesce(ours.{name}, plain.{name}) IS NULL)"
    for name in MEASURES
)
_FEATURES = f"""
    SELECT count(*), count(*) FILTER (
        WHERE (ours.resident_id = plain.resident_id AND {_SAME_MEASURES}) IS NOT TRUE
    )
    FROM features AS ours FULL JOIN plain_features AS plain USING (resident_id)
"""
_REJECTED = """
    SELECT count(*), count(*) FILTER (WHERE ours.code IS NULL OR plain.code IS NULL)
    FROM rejected AS ours FULL JOIN plain_quarantine AS plain USING (observation_id)
"""


def extract_clean_and_write(site: Site) -> None:
    """The part of a night that the baseline does too, by the night's own functions and shards."""
    warehouse = site.warehouse
    read = partial(read_mirror, warehouse, TODAY, "extract the features")
    sizes = read(census.facilities).open_stays.to_dict()
    divided = shards.divide(sizes, warehouse.settings.max_shards)
    with (
        warehouse.results("write the features") as connection,
        read_ahead(lambda shard: read(partial(_cleaned, shard)), divided) as found,
    ):
        connection.execute(_TABLES)
        for features, rejected in found:
            copy_frame(connection, "features", features, schema="public")
            copy_frame(connection, "rejected", rejected, schema="public")


def _cleaned(facility_ids: list[str], mirror: Mirror) -> tuple[pd.DataFrame, pd.DataFrame]:
    residents = census.in_residence(mirror, facility_ids)
    latest, rejected = summarise(mirror, residents, latest_values, rejected_rows)
    features = residents[["resident_id"]].join(measure_table(mirror, residents, latest))
    return features, rejected[["observation_id", "code", "value"]]


def compare(name: str, residents: int, vitals_every_days: int) -> None:
    # Nearly everyone is in residence and every reading is under a year old, so nearly all are read.
    operator = Operator(
        as_of=TODAY,
        residents=residents,
        facilities=residents // 100,
        years=0.99,
        mean_stay_years=50,
        vitals_every_days=vitals_every_days,
    )
    site = Site(f"cleaning-{residents}", operator)
    with site.running() as warehouse:
        ours = site.measure(extract_clean_and_write, site)
        plain = site.measure(plain_pandas.extract_clean_and_write, warehouse.results_url, TODAY)
        with warehouse.results("compare the answers") as connection:
            [(rows, unlike)] = connection.execute(_FEATURES)
            [(rejected, unshared)] = connection.execute(_REJECTED)
    if unlike or unshared:
        raise SystemExit(f"The answers differ in {unlike:,} residents and {unshared:,} rejections.")
    print(
        f"{name}: {plain.cost.result:,} observations, {rows:,} residents, {rejected:,} rejected\n"
    )
    print_table(["Way", *Timing.HEADER], [["pandas", *plain.cells()], ["TGAge", *ours.cells()]])
    print(
        f"\n{plain.cost.seconds / ours.cost.seconds:.1f}× as fast, "
        f"{plain.cpu_seconds / ours.cpu_seconds:.1f}× by CPU time, "
        f"{ours.cost.peak_gb / plain.cost.peak_gb:.0%} of the memory.\n"
    )


if __name__ == "__main__":
    compare("Monthly vitals", residents=270_000, vitals_every_days=30)
    compare("Daily vitals", residents=16_000, vitals_every_days=1)
    compare("A small operator", residents=3_000, vitals_every_days=30)
