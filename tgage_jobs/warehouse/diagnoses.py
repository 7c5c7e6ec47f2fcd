"""What each subject had been diagnosed with by the index date."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial

import numpy as np
import pandas as pd

from tgage_jobs.catalogue.ccs import ccs_category
from tgage_jobs.warehouse.mirror import Mirror, read_mirror
from tgage_jobs.warehouse.servers import Warehouse

# From an ICD-10 code, in upper case and without the dot, to the groups that it belongs to.
Grouping = Callable[[str], Iterable[str]]

_ROWS_A_BATCH = 30_000


def diagnosed(grouping: Grouping, subjects: pd.DataFrame, mirror: Mirror) -> pd.DataFrame:
    """True or false on the subjects' index, for each group that any of them was ever in."""
    resident, ids = pd.factorize(subjects.resident_id)
    found = mirror.query("first_diagnosis", resident_ids=ids.tolist())
    groups = {code: list(grouping(code)) for code in found.icd10.unique()}
    found = found.assign(group=found.icd10.map(groups)).explode("group").dropna(subset="group")
    group, names = pd.factorize(found.group, sort=True)
    first = np.full((len(ids), len(names)), np.iinfo(np.int32).max, np.int32)
    np.minimum.at(first, (ids.get_indexer(found.resident_id), group), _days(found.recorded_on))
    is_recorded = first[resident] <= _days(subjects.index_date)[:, None]
    return pd.DataFrame(is_recorded, index=subjects.index, columns=names)


def cohort_diagnoses(
    warehouse: Warehouse, as_of: date, rows: pd.DataFrame, grouping: Grouping = ccs_category
) -> pd.DataFrame:
    """`diagnosed` for a cohort of any size: by default, a column for each CCS category's name."""
    batches = [
        read_mirror(
            warehouse,
            as_of,
            "read the diagnoses",
            partial(diagnosed, grouping, rows[at : at + _ROWS_A_BATCH]),
        )
        for at in range(0, len(rows) or 1, _ROWS_A_BATCH)
    ]
    names = sorted({name for batch in batches for name in batch})
    return pd.concat(batch.reindex(columns=names, fill_value=False) for batch in batches)


def _days(dates: pd.Series) -> np.ndarray:
    return dates.to_numpy("datetime64[D]").astype(np.int32)
