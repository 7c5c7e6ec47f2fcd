"""A backbone that needs no download and no GPU: small survival networks, blended with trees."""

from tgage_jobs.clocks.hazard_net.backbone import fit, load

__all__ = ["fit", "load"]
