"""The paper's backbone: TabPFN, which predicts from a context of labelled rows without training."""

from tgage_jobs.clocks.tabpfn.backbone import fit, load

__all__ = ["fit", "load"]
