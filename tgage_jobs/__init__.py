"""Nightly biological ages for assisted-living residents."""
