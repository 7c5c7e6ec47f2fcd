"""Runs, models and the status, in a few lines each."""

from typing import Any

from tgage_jobs.jobs.status import Status
from tgage_jobs.terminal.drift import print_drift
from tgage_jobs.terminal.tables import print_table
from tgage_jobs.warehouse.promotions import Model
from tgage_jobs.warehouse.runs import Run

_MOST_HELD_LISTED = 20


def print_models(models: list[Model]) -> None:
    print_table(
        ["model", "clock", "backbone", "as_of", "status", "c_index", "age_alone", "mrdt_f_m"],
        [
            [
                model.model_id,
                model.clock,
                model.backbone,
                model.as_of,
                f"{model.status} (starter)" if model.starter else model.status,
                *_figures(model.record),
            ]
            for model in models
        ],
    )
    if any(model.starter for model in models):
        print(
            "A starter's figures are from NHANES, a survey of people at home, not from this site."
        )


def _figures(record: dict[str, Any]) -> list[str | None]:
    if "c_index" not in record:  # A formula is not measured.
        return [None] * 3
    return [
        f"{record['c_index']['estimate']:.3f}",
        f"{record['c_index_of_age']['estimate']:.3f}",
        "{F:.2f} {M:.2f}".format_map(record["mrdt"]),
    ]


def starter_caveat(record: dict[str, Any]) -> str:
    youngest, too_old = record["starter"]["ages"]
    return (
        "The starter was fitted on NHANES, not on this site. It gives no absolute risks, and marks "
        f"ages outside {youngest} to {too_old - 1} as beyond_training."
    )


def print_models_in_use(models: list[Model]) -> None:
    for model in models:
        backbone = f" ({model.backbone})" if model.backbone else ""
        origin = "the starter" if model.starter else f"fitted as of {model.as_of}"
        if "c_index" not in model.record:
            origin = "a published formula"
        print(f"Clock {model.clock}: model {model.model_id}{backbone}, {origin}")
    if starters := [model for model in models if model.starter]:
        print(starter_caveat(starters[0].record))


def print_night(run: Run) -> None:
    counts = run.counts
    print(
        f"Night of {run.as_of}: {counts['in_residence']:,} in residence in "
        f"{counts['facilities']:,} facilities; {counts['scored']:,} scored, "
        f"{counts['unscored']:,} unscored, {counts['in_held_facilities']:,} in held facilities."
    )
    if run.backfill:
        print(
            f"A later night is published already, so this was a backfill: it added "
            f"{counts['history_rows']:,} rows to tgage.score_history and changed nothing else."
        )
    elif skipped := counts["facilities_skipped"]:
        print(f"A later run had published {skipped:,} of the facilities, and they were left alone.")
    if run.synthetic:
        print("The data is synthetic: none of these residents is real.")


def print_status(status: Status) -> None:
    for label, run in (("Last night", status.night), ("Last refit", status.refit)):
        if run is None:
            print(f"{label}: none yet")
            continue
        synthetic = ", on synthetic data" if run.synthetic else ""
        print(f"{label}: {run.as_of}, {run.status} (run {run.run_id}{synthetic})")
        if run.message and run.status != "held":
            print(f"  {run.message}")
    print_models_in_use(status.models)
    if not status.models:
        print("There is no model yet. Run `tgage refit`, or try `tgage demo`.")
    print(
        "Published: {scored:,} scored ({stale:,} stale) and {unscored:,} unscored in "
        "{facilities:,} facilities; {quarantined:,} readings in quarantine".format_map(
            status.census
        )
    )
    print_drift(status.drift)
    if status.held:
        print(f"\nHeld facilities: {len(status.held):,} (all are in tgage.facilities)")
        print_table(["facility_id", "days_held", "why"], status.held[:_MOST_HELD_LISTED])
