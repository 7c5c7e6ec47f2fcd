"""The steps of a refit, which `jobs.refit` runs in one process and the DAG as tasks."""
