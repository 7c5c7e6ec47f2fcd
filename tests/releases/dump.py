"""Writes this version's results schema, with a model of each kind and two nights, as a fixture."""

import gzip
import subprocess
from datetime import date
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.age_gap.cohorts import QUICK
from tests.checkpoints import tiny_checkpoint
from tests.releases.residents import LAST_NIGHT, admit_residents
from tests.stories import Site
from tgage_jobs.clocks.age_gap import presets
from tgage_jobs.feeds.synthetic import Operator, write_mirror
from tgage_jobs.jobs.load import load_mirror
from tgage_jobs.jobs.operate import list_models, promote
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score
from tgage_jobs.warehouse.cluster import PrivateCluster


def fill(site, folder):
    operator = Operator(as_of=date(2023, 12, 31), vitals_every_days=120)
    site.settings |= {"home": folder, "tabpfn_weights": str(tiny_checkpoint(folder))}
    site.warehouse.migrate()
    write_mirror(operator, folder)
    load_mirror(site.warehouse, folder)
    # The fixture is about formats, so the models need not be good.
    presets.PRESETS["small"] = QUICK
    refit(site.warehouse, operator.as_of, "tgage", "tabpfn")
    refit(site.warehouse, operator.as_of, "tgage_plus", "hazard_net")
    refit(site.warehouse, operator.as_of, "phenoage")
    refit(site.warehouse, operator.as_of, "age_gap", choices={"population": "without_outliers"})
    for model in list_models(site.warehouse):
        promote(site.warehouse, model.model_id, force=True)
    site.execute("DROP SCHEMA ehr CASCADE")
    admit_residents(site)
    for night in (date(2024, 2, 2), LAST_NIGHT):
        assert score(site.warehouse, night).status == "succeeded"


def dump():
    with TemporaryDirectory() as name:
        cluster = PrivateCluster(Path(name))
        site = Site(cluster.start())
        try:
            fill(site, Path(name))
            options = ["--inserts", "--no-owner", "--no-acl", "--exclude-schema=ehr"]
            text = subprocess.check_output(["pg_dump", *options, site.url], text=True)
        finally:
            cluster.stop()
    # Lines that begin with a backslash are for psql alone.
    statements = "".join(line for line in text.splitlines(True) if not line.startswith("\\"))
    path = Path(__file__).with_name(f"{version('tgage')}.sql.gz")
    path.write_bytes(gzip.compress(statements.encode(), mtime=0))


if __name__ == "__main__":
    dump()
