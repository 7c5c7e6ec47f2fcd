"""What the demo prints: its result, and where to look next."""

from tgage_jobs.jobs.demo import report_folder
from tgage_jobs.jobs.operate import list_models
from tgage_jobs.jobs.query import query
from tgage_jobs.reports.folder import INDEX
from tgage_jobs.terminal.summaries import print_models, print_night
from tgage_jobs.terminal.tables import print_table
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

_FASTEST = """
    SELECT facility_id AS facility, resident_id AS resident, chronological_age AS age,
        biological_age, age_acceleration, basis
    FROM tgage.current_scores ORDER BY age_acceleration DESC LIMIT 10
"""
_NEXT = """
Where to look next:
  tgage status
  tgage sql "select display_name, reason, measures_moved from tgage.watchlist"
  tgage export --out scores.csv
  psql "$(tgage db url)"
  tgage load mirror DIR    (your own records, which replace the demo's)
  tgage db stop"""


def print_tour(warehouse: Warehouse, night: Run) -> None:
    print()
    print_models(list_models(warehouse))
    print("\nAgeing fastest:")
    fastest = query(warehouse, _FASTEST)
    print_table(fastest.columns, fastest.rows)
    print()
    print_night(night)
    print(_NEXT)
    print(f"\nOpen the report in a browser:\n  {report_folder(warehouse) / INDEX}")
