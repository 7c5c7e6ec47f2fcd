"""Commands that set up and look after an installation: its database and its DAGs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tgage_jobs.cli.app import app, db, open_warehouse


@app.command()
def sql(
    text: Annotated[str, Argument(metavar="QUERY")],
    csv: Annotated[bool, Option("--csv", help="Print CSV in place of a table.")] = False,
) -> None:
    """Run a query on the results database."""
    from tgage_jobs.jobs.query import query
    from tgage_jobs.terminal.tables import print_csv, print_table

    answer = query(open_warehouse(), text)
    if answer.columns:
        (print_csv if csv else print_table)(answer.columns, answer.rows)
    else:
        print(answer.status)


@app.command()
def migrate() -> None:
    """Create or upgrade the results schema."""
    open_warehouse().migrate()
    print("The results schema is up to date.")


@app.command()
def maintain() -> None:
    """Close runs that died, apply retention, clear stale caches and refresh statistics."""
    from tgage_jobs.jobs.maintenance import maintain

    for what, count in maintain(open_warehouse()).items():
        print(f"{what}: {count:,}")


@app.command()
def dags(folder: Annotated[Path, Argument(help="Your Airflow's DAG folder.")]) -> None:
    """Copy the DAG files into an Airflow that you already run."""
    from tgage_jobs.jobs.dag_files import copy_dag_files

    for path in copy_dag_files(folder):
        print(f"Wrote {path}")


@db.command("url")
def db_url() -> None:
    """Print the results database's URL, for psql or a BI tool."""
    print(open_warehouse().results_url)


@db.command("stop")
def db_stop() -> None:
    """Stop the private cluster. The next command starts it again."""
    from tgage_jobs.warehouse.cluster import PrivateCluster

    was_running = PrivateCluster(open_warehouse().settings.home).stop()
    print("Stopped the private cluster." if was_running else "The private cluster is not running.")
