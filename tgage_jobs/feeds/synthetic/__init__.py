"""A made-up assisted-living operator whose true hazards are known."""

from tgage_jobs.feeds.synthetic.files import write_mirror
from tgage_jobs.feeds.synthetic.hazards import TRUE_MRDT
from tgage_jobs.feeds.synthetic.parameters import Operator
from tgage_jobs.feeds.synthetic.physiology import NO_EFFECT
from tgage_jobs.feeds.synthetic.truth import Truth

__all__ = ["NO_EFFECT", "TRUE_MRDT", "Operator", "Truth", "write_mirror"]
