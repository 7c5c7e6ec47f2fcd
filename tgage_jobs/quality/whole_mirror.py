"""Checks whose failure stops a whole run: the mirror's shape and keys, and a refit's cohort."""

import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.errors import TGAgeError
from tgage_jobs.quality.suites import Suites
from tgage_jobs.relations import RELATIONS
from tgage_jobs.warehouse.mirror import Mirror

# Not text: Postgres would settle 03/04/1940 by a server setting, without a word.
_DATE_TYPES = ("date", "timestamp with time zone", "timestamp without time zone")


def check_mirror(mirror: Mirror) -> None:
    schema = mirror.settings.mirror_schema
    needed = [name for name, relation in RELATIONS.items() if not relation.may_be_absent]
    if absent := [name for name in needed if name not in mirror.relations]:
        if folder := mirror.settings.mirror_sql:
            raise TGAgeError(
                f"{folder} has no {' or '.join(f'{name}.sql' for name in absent)}, and schema "
                f"{schema} has no such table or view. Add a SELECT for each."
            )
        raise TGAgeError(
            f"The mirror's schema {schema} has no table or view named {', '.join(absent)}.\n"
            "Run `tgage load mirror DIR`, or set TGAGE_MIRROR_URL and TGAGE_MIRROR_SCHEMA."
        )
    suites = Suites(mirror.settings.expectations_dir)
    columns = pd.DataFrame(
        {
            "schema": schema,
            "relation": name,
            "origin": mirror.origin(name),
            "column": column,
            "found_type": (found := mirror.column_types.get((name, column))),
            "is_present": found is not None or column in relation.optional,
            "type_fits": found is None or expected == "text" or found in _DATE_TYPES,
        }
        for name, relation in RELATIONS.items()
        if name in mirror.relations
        for column, expected in relation.columns.items()
    )
    suites.require("mirror/columns", columns, "The mirror", "docs/mirror.md lists the columns.")
    totals = mirror.query("mirror_totals")
    totals["incomplete_share"] = totals.incomplete_encounters / totals.encounters
    suites.require("mirror/totals", totals, "The mirror", "Check the feed that fills it.")


def check_cohort(suites: Suites, sample: pd.DataFrame, rows: int, faulty_records: int) -> None:
    occasions = rows + faulty_records
    totals = {
        "rows": rows,
        "occasions": occasions,
        "measured_share": sample[list(MEASURES)].notna().any(axis=1).mean(),
        "left_out": faulty_records,
        "left_out_share": faulty_records / max(occasions, 1),
    }
    next_step = "Load earlier stays, or check --as-of, TGAGE_MIN_AGE and TGAGE_LANDMARK_DAYS."
    suites.require("features/cohort", pd.DataFrame([totals], dtype=object), "The cohort", next_step)
