"""The jobs as Airflow tasks. Only the DAG files import this package, so the CLI needs no Airflow.

Airflow imports it at each parse, so a task imports its job inside its body. Tasks hand each other
ids and counts, and never a resident's data.
"""
