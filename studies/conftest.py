"""Long studies, on the same data as the quick checks."""

from validation.conftest import nhanes_url, shared

__all__ = ["nhanes_url", "shared"]
