"""Shares that one or two residents cannot drive."""

import pandas as pd


def share(part: pd.Series, whole: pd.Series, at_least: int = 3) -> pd.Series:
    """Empty, and so passing any expectation, where `part` is too few to be more than chance."""
    return (part / whole).where(part >= at_least).astype(float)
