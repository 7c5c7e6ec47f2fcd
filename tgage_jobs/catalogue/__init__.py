"""The measures: their codes, units and possible ranges."""

from tgage_jobs.catalogue.measures import MEASURES, PAPER_MEASURES, Catalogue, Measure

__all__ = ["MEASURES", "PAPER_MEASURES", "Catalogue", "Measure"]
