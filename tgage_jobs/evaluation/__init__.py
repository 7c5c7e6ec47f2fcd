"""Metrics and splits for judging a clock."""
