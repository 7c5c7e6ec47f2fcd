"""Postgres: the mirror that is read and the results that are written."""
