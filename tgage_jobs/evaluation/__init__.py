"""Judges clocks on held-out residents: metrics, baselines, tables, figures and the report."""
