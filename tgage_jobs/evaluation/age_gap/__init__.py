"""The age-gap paper's study: its baselines, tables and figures."""
