"""The facility, resident and encounter relations."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tgage_jobs.feeds.synthetic.columns import choices, dates, facility_ids, ids
from tgage_jobs.feeds.synthetic.parameters import Operator

REGIONS = {"OH": "Midwest", "PA": "Northeast", "FL": "South", "AZ": "West", "TX": "South"}
RACES = {  # Per cent, from the paper's Table I.
    "American Indian or Alaska Native": 0.43,
    "Asian": 1.40,
    "Black or African American": 10.64,
    "Hispanic or Latino": 2.53,
    "Native Hawaiian or Other Pacific Islander": 0.24,
    "White": 57.14,
    "Other": 27.62,
}
CAUSES = {"I25.1": 30, "G30.9": 22, "C34.9": 16, "I63.9": 10, "J44.9": 10, "J18.9": 8, "W19": 4}
NEWS_OF_DEATH_DAYS = 30


def facility_table(operator: Operator) -> pa.Table:
    numbers = np.arange(operator.facilities)
    return pa.table(
        {
            "facility_id": facility_ids(numbers),
            "name": ids("Synthetic House ", numbers, width=2),
            "state": pa.array(REGIONS.keys()).take(numbers % len(REGIONS)),
            "region": pa.array(REGIONS.values()).take(numbers % len(REGIONS)),
        }
    )


def resident_table(operator: Operator, stays: pd.DataFrame, rng: np.random.Generator) -> pa.Table:
    last = stays.drop_duplicates("resident", keep="last")
    known_dead = last["death"] <= operator.last_day
    if operator.deaths == "in_residence":
        known_dead &= last["death"] <= last["end"] + NEWS_OF_DEATH_DAYS
    return pa.table(
        {
            "resident_id": ids("R", last["resident"]),
            "birth_date": dates(last["born"]),
            "sex": np.where(last["female"], "F", "M"),
            "race": choices(RACES, len(last), rng),
            "death_date": dates(last["death"], where=known_dead),
            "death_cause": pc.if_else(pa.array(known_dead), choices(CAUSES, len(last), rng), None),
            "followed_until": dates(
                np.full(len(last), operator.last_day), where=operator.deaths == "registry"
            ),
            "display_name": ids("Resident ", last["resident"]),
        }
    )


def encounter_table(operator: Operator, stays: pd.DataFrame, rng: np.random.Generator) -> pa.Table:
    room = 100 * rng.integers(1, 4, len(stays)) + rng.integers(1, 60, len(stays))
    return pa.table(
        {
            "encounter_id": ids("E", stays.index),
            "resident_id": ids("R", stays["resident"]),
            "facility_id": facility_ids(stays["facility"]),
            "admitted_on": dates(stays["start"]),
            "discharged_on": dates(stays["end"], where=stays["end"] <= operator.last_day),
            "room": pa.array(room).cast(pa.string()),
            "hospice_from": dates(
                stays["hospice"], where=stays["hospice"] < stays["start"] + stays["days"]
            ),
        }
    )
