"""A draw of the routine labs, with usual results unless a test says otherwise."""

from tgage_jobs.catalogue import MEASURES, PAPER_MEASURES
from tgage_jobs.feeds.synthetic.physiology import TRAITS

USUAL_LABS = {name: trait.typical for name, trait in TRAITS.items()} | {
    "hematocrit": 37.5,
    "rbc": 4.08,
    "mch": 30.2,
}


def labs(site, name, on="2024-02-01", panels=("hematology", "chemistry"), **changes):
    for measure in PAPER_MEASURES:
        if MEASURES[measure].panel in panels:
            value = (USUAL_LABS | changes)[measure]
            site.observe(name, measure, str(value), MEASURES[measure].unit, on=on)
