"""Clocks: frames in, frames out. Nothing here knows a database, Airflow or the settings."""
