import pandas as pd
import pytest

from tests.clocks.simulation import simulate
from tgage_jobs.errors import TGAgeError
from tgage_jobs.evaluation.figures.ages import biological_against_chronological
from tgage_jobs.evaluation.figures.survival import kaplan_meier
from tgage_jobs.evaluation.report import Report, Section, Table, prepare_folder, write_report


def report_of(name, frame):
    return Report("A study", [Section("Results", [Table(name, "A table", frame)])])


def test_a_sites_text_stays_text(tmp_path):
    frame = pd.DataFrame({"race": ["=1+1", "<b>Other</b>"], "lead": [-0.25, 0.5]})
    page = write_report(report_of("races", frame), tmp_path).read_text()
    assert "&lt;b&gt;Other" in page
    assert "<b>" not in page
    assert (tmp_path / "races.csv").read_text() == "race,lead\n'=1+1,-0.25\n<b>Other</b>,0.5\n"


def test_a_second_report_removes_the_first_ones_files_and_no_others(tmp_path):
    (tmp_path / "my notes.csv").write_text("mine")
    for name in ("first", "second"):
        write_report(report_of(name, pd.DataFrame({"n": [1]})), tmp_path)
    assert {path.name for path in tmp_path.glob("*.csv")} == {"my notes.csv", "second.csv"}


def test_a_file_is_refused_as_a_folder(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(TGAgeError, match=r"Cannot write a report in .*taken"):
        prepare_folder(tmp_path / "taken")


def test_a_survival_curve_steps_where_deaths_are_and_ends_before_few_are_left():
    rows = pd.DataFrame({"time": [0.99] * 10 + [2.0] * 25 + [9.0] * 5, "group": "all"})
    rows["died"] = rows.time < 1
    rows.loc[len(rows)] = [5.0, "alone", True]
    [curve] = kaplan_meier({"Women": rows}, {"all": "blue", "alone": "red"}).axes[0].lines
    years, alive = curve.get_data()
    assert years.max() == pytest.approx(2)
    assert alive.tolist() == pytest.approx([1] * 12 + [0.75] * 13)


def test_the_oldest_resident_has_no_mark_of_their_own():
    rows = simulate(500).assign(biological_age=lambda rows: rows.age)
    rows.loc[0, ["age", "biological_age"]] = 109, 120
    panel = biological_against_chronological({"Women": rows}).axes[0]
    assert panel.patches
    assert max(panel.get_xlim()[1], panel.get_ylim()[1]) < 105
