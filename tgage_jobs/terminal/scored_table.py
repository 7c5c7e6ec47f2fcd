"""What `tgage score-table` prints. It holds no resident's id or value."""

from pathlib import Path

from tgage_jobs.feeds.load_report import rows
from tgage_jobs.jobs.score_table import ScoredTable
from tgage_jobs.terminal.summaries import starter_caveat


def print_scored_table(table: ScoredTable, out: Path) -> None:
    print(*table.notes, sep="\n")
    scores = table.scores
    scored = scores[scores.reason.isna()]
    print(f"Scored {len(scored):,} of {rows(len(scores))} with {table.model_label}, into {out}.")
    for reason, count in scores.reason.value_counts().items():
        print(f"  {rows(count)} not scored: {reason}")
    for (header, reason), count in table.unused.value_counts(["header", "reason"]).items():
        print(f"  {header} not used in {rows(count)}: {reason}")
    if thin := (scored.basis == "vitals_only").sum():
        print(f"  {rows(thin)} scored on vitals alone, which is too little to reassure")
    if "starter" in table.model_record:
        beyond = scored.beyond_training.sum()
        print(starter_caveat(table.model_record), f"That is {rows(beyond)} here.")
