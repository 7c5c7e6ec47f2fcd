from datetime import date

from tests.stories import Site
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.servers import Warehouse

AS_OF = date(2015, 6, 30)
# From molar masses, and not from the catalogue, whose factors are what is being checked.
SI = {
    "4544-3": ("L/L", 0.01),
    "718-7": ("g/L", 10),
    "786-4": ("g/L", 10),
    "2885-2": ("g/L", 10),
    "789-8": ("10^12/L", 1),
    "777-3": ("10^9/L", 1),
    "6690-2": ("10^9/L", 1),
    "3094-0": ("mmol/L", 10 / 28.014),  # Two atoms of nitrogen in each urea.
    "2160-0": ("µmol/L", 10_000 / 113.12),
    "17861-6": ("mmol/L", 10 / 40.078),
    "1975-2": ("µmol/L", 10_000 / 584.67),
    "2345-7": ("mmol/L", 10 / 180.156),
    "1920-8": ("µkat/L", 1 / 60),
    "6768-6": ("µkat/L", 1 / 60),
    "8480-6": ("kPa", 0.133322),
    "8462-4": ("kPa", 0.133322),
}


def test_nhanes_in_si_units_gives_the_same_biological_ages(new_database, nhanes_url):
    fitted = new_database(like=nhanes_url)
    warehouse = Warehouse(load_settings(database_url=fitted))
    assert refit(warehouse, AS_OF, backbone="hazard_net").status == "succeeded"
    us, si = (ages(new_database(like=fitted), units) for units in ({}, SI))
    assert len(us) > 1_400
    assert list(us.index) == list(si.index)
    assert (us.n_measured == si.n_measured).all()
    assert (us.biological_age - si.biological_age).abs().max() < 0.05


def ages(url, units):
    site = Site(url)
    with site.connection:
        for code, (unit, factor) in units.items():
            converted = site.execute(
                "UPDATE ehr.observation SET unit = %s,"
                " value = round(value::numeric * %s::numeric, 4)"
                " WHERE code = %s AND observed_at BETWEEN '2014-06-01' AND '2015-07-01'",
                unit,
                factor,
                code,
            )
            assert converted.rowcount > 1_000
        assert score(site.warehouse, AS_OF).status == "succeeded"
        return site.view("current_scores")
