"""A site's own mirror, written a resident at a time, and the results as a reader sees them."""

import itertools

import pandas as pd
import psycopg
from psycopg.rows import dict_row

from tgage_jobs.relations import RELATIONS
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.servers import Warehouse

VITALS = {"pulse": 72, "sbp": 130, "dbp": 76, "bmi": 26}


class Site:
    """Its tables have no keys or indexes, as a vendor's views would not."""

    def __init__(self, url):
        self.url = url
        self.settings = {"database_url": url}
        self.connection = psycopg.connect(url, autocommit=True, row_factory=dict_row)
        self._numbers = itertools.count(1000)

    def create_mirror(self):
        self.execute("CREATE SCHEMA ehr")
        for name, relation in RELATIONS.items():
            columns = ", ".join(f"{column} {kind}" for column, kind in relation.columns.items())
            self.execute(f"CREATE TABLE ehr.{name} ({columns})")

    @property
    def warehouse(self):
        return Warehouse(load_settings(**self.settings))

    def execute(self, statement, *parameters):
        return self.connection.execute(statement, parameters or None)

    def rows(self, query, *parameters):
        cursor = self.execute(query, *parameters)
        return pd.DataFrame(cursor.fetchall(), columns=[c.name for c in cursor.description])

    def view(self, name):
        rows = self.rows(f"SELECT * FROM tgage.{name} ORDER BY 1, 2, 3, 4, 5")
        return rows.set_index("resident_id", drop=False) if "resident_id" in rows else rows

    def insert(self, relation, **values):
        marks = ", ".join(["%s"] * len(values))
        self.execute(
            f"INSERT INTO ehr.{relation} ({', '.join(values)}) VALUES ({marks})", *values.values()
        )

    def resident(
        self,
        name,
        admitted="2024-01-10",
        discharged=None,
        facility="elm",
        born="1940-03-15",
        sex="F",
        **more,
    ):
        self.insert("resident", resident_id=name, birth_date=born, sex=sex, **more)
        self.stay(name, admitted, discharged, facility)

    def stay(self, name, admitted, discharged=None, facility="elm", **more):
        more.setdefault("encounter_id", f"{name}-{admitted}")
        self.insert(
            "encounter",
            resident_id=name,
            facility_id=facility,
            admitted_on=admitted,
            discharged_on=discharged,
            **more,
        )

    def observe(self, name, code, value, unit=None, on="2024-02-01", **more):
        more.setdefault("observation_id", f"o{next(self._numbers)}")
        at = on if ":" in on else f"{on} 12:00+00"
        self.insert(
            "observation",
            resident_id=name,
            code=code,
            value=value,
            unit=unit,
            observed_at=at,
            **more,
        )

    def vitals(self, name, on="2024-02-01", **changes):
        units = {"sbp": "mmHg", "dbp": "mmHg", "weight": "kg", "hemoglobin": "g/dL"}
        for measure, value in (VITALS | changes).items():
            self.observe(name, measure, str(value), units.get(measure), on=on)

    def wing(self, facility, size, on="2024-02-01", **changes):
        """`size` residents with vitals, named after the facility."""
        names = [f"{facility}{number:02}" for number in range(size)]
        for number, name in enumerate(names):
            self.resident(name, facility=facility, sex="FM"[number % 2])
            self.vitals(name, on=on, pulse=62 + number, **changes)
        return names

    def discharge(self, name, on):
        self.execute(
            "UPDATE ehr.encounter SET discharged_on = %s"
            " WHERE resident_id = %s AND discharged_on IS NULL",
            on,
            name,
        )
