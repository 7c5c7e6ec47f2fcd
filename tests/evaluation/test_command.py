"""`tgage evaluate` on the synthetic operator."""

import re
from datetime import date

import pandas as pd
import pytest

from tests.stories import Site
from tests.terminal import Terminal
from tgage_jobs.clocks.registry import CLOCKS
from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.evaluate import evaluate
from tgage_jobs.jobs.studies import Request


@pytest.fixture(scope="module")
def out(operator_url, operator, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    printed = Terminal(database_url=operator_url)(
        "evaluate", "--out", folder, "--test-from", "2019-01-01", "--as-of", operator.as_of
    )
    assert f"The report is {folder}/report.html" in printed
    return folder


def test_every_row_of_table_three_has_figures_or_says_why_not(out):
    table = pd.read_csv(out / "discrimination.csv")
    assert list(table.columns[:6]) == ["model", "sex", "c_index", "auc_1y", "auc_2y", "auc_3y"]
    assert table.model.nunique() == 12 + len(CLOCKS) == len(table) / 2
    assert table.note[table.c_index.isna()].notna().all()
    c_index = table.groupby("model").c_index.mean()
    assert c_index["tgage"] > c_index["age"] > 0.55


def test_the_page_holds_every_file_and_loads_nothing(out):
    page = (out / "report.html").read_text()
    assert all(path.name in page for path in out.iterdir() if path.suffix in (".csv", ".png"))
    links = re.findall(r'(?:src|href)="(.{5})', page)
    assert links.count("data:") == len(list(out.glob("*.png"))) >= 4
    assert set(links) == {"data:", "#sect"}


def test_no_file_names_a_resident(out, operator_url):
    site = Site(operator_url)
    with site.connection:
        people = site.rows("SELECT * FROM ehr.resident JOIN ehr.encounter USING (resident_id)")
    private = {*people.resident_id, *people.encounter_id, *people.display_name.dropna()}
    for path in out.iterdir():
        text = path.read_text("latin-1")
        assert not private & {*re.findall(r"[\w-]+", text), *re.split(r"[,<>\n]", text)}
        assert path.suffix != ".csv" or text.count("\n") < 300


@pytest.mark.parametrize(
    ("test_from", "cause"),
    [
        (None, "0 deaths among the 3 test residents .* Load earlier stays"),
        (date(2024, 3, 1), "0 test residents .* Give an earlier --test-from"),
        (date(2025, 1, 1), "nothing later than 2024-06-01"),
    ],
)
def test_a_cohort_that_can_show_nothing_is_refused(mirror, tmp_path, test_from, cause):
    mirror.wing("elm", 3)
    mirror.warehouse.migrate()
    with pytest.raises(TGAgeError, match=cause):
        evaluate(mirror.warehouse, Request(date(2024, 6, 1), test_from), tmp_path / "out")
    assert not list(tmp_path.glob("out/*"))
