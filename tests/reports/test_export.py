import stat

import pandas as pd
import pytest

from tests.terminal import Terminal
from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.export import USUAL_VIEWS, export
from tgage_jobs.reports import exporting
from tgage_jobs.warehouse.guards import VIEWS


def test_every_view_comes_back_from_parquet_as_it_is(homes, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_ROWS_AT_ONCE", 4)
    export(homes.warehouse, tmp_path, VIEWS, "parquet")
    for view in VIEWS:
        saved, rows = (
            pd.read_parquet(tmp_path / f"{view}.parquet"),
            homes.rows(f"TABLE tgage.{view}"),
        )
        assert (list(saved), len(saved)) == (list(rows), len(rows))
    saved = pd.read_parquet(tmp_path / "current_scores.parquet")
    rows = homes.rows("TABLE tgage.current_scores")
    pd.testing.assert_frame_equal(saved, rows, check_dtype=False, check_exact=True)


def test_a_formula_stays_text_in_csv_and_numbers_stay_numbers(homes, tmp_path):
    out = tmp_path / "out"
    Terminal(database_url=homes.url)("export", "--out", out)
    assert {path.stem for path in out.iterdir()} == set(USUAL_VIEWS)
    assert {stat.S_IMODE(path.stat().st_mode) for path in out.iterdir()} == {0o600}
    assert "'=1+1" in pd.read_csv(out / "facility_summary.csv").name.tolist()
    saved = pd.read_csv(out / "current_scores.csv", index_col="resident_id")
    assert saved.facility_id["'@SUM(A1)"] == "'=1+1"
    expected = homes.view("current_scores").age_acceleration
    assert saved.age_acceleration["Steady"] == expected["Steady"] < 0
    assert "Anémic" in saved.index


def test_a_reader_and_a_filter_each_give_one_facility(homes, nurse, tmp_path):
    export(nurse.warehouse, tmp_path / "nurse")
    export(homes.warehouse, tmp_path / "owner", only=["elm"])
    paths = list(tmp_path.rglob("*.csv"))
    assert len(paths) == 2 * len(USUAL_VIEWS)
    assert all(set(pd.read_csv(path).facility_id) == {"elm"} for path in paths)


def test_one_file_takes_its_format_from_its_name(homes, tmp_path):
    export(homes.warehouse, tmp_path / "list.PARQUET", ["tgage.Watchlist"])
    assert "Sudden" in pd.read_parquet(tmp_path / "list.PARQUET").resident_id.tolist()


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("out", {"names": ["watchlist", "score; --"]}, "There is no view"),
        ("out", {"names": ["runs"], "only": ["elm"]}, "Leave out --facility"),
        ("out", {"only": ["ash"]}, "no facility ash"),
        ("out.xlsx", {}, r"\.csv or \.parquet"),
        ("out.csv", {"names": ["runs", "models"]}, "one view"),
        ("out.csv", {"kind": "parquet"}, "does not agree"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(homes, tmp_path, out, options, message):
    with pytest.raises(TGAgeError, match=message):
        export(homes.warehouse, tmp_path / out, **options)
    assert not list(tmp_path.iterdir())
