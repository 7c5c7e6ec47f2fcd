"""A night as a DAG run, on the compose file's services, against the same night from the CLI."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import print_table
from benchmarks.scale import forget_nights
from benchmarks.sites import TENTH, TODAY
from deploy.local_stack import LocalStack, free_port
from tests.airflow.running_airflow import RunningAirflow


def main() -> None:
    """The tenth's refit must have run."""
    with TENTH.running() as warehouse, TemporaryDirectory() as folder:
        forget_nights(TENTH)
        typed = TENTH.tgage("score", "--as-of", TODAY).cost.seconds
        settings = {"TGAGE_DATABASE_URL": warehouse.results_url}
        stack = LocalStack(Path(folder), free_port(), settings)
        try:
            stack.start(["worker"])
            airflow = RunningAirflow(stack)
            # An install starts a night of its own, for a day on which this mirror is long silent.
            airflow.finished("tgage_nightly", 0)
            forget_nights(TENTH)
            run = airflow.trigger("tgage_nightly", as_of=str(TODAY))
        finally:
            stack.stop()
    if run["state"] != "success":
        raise SystemExit(f"The DAG run ended as {run['state']}.")
    scheduled = (run["end_date"] - run["start_date"]).total_seconds()
    cells = [f"{typed:.0f}", f"{scheduled:.0f}", f"{scheduled / typed:.1f}×"]
    print_table(["`tgage score`, s", "`tgage_nightly`, s", "Ratio"], [cells])


if __name__ == "__main__":
    main()
