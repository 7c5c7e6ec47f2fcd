"""The user's file comes back as it was, and what is too large or broken is refused."""

import csv
import zipfile
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font, PatternFill

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table import excel_file, grid, opening
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.jobs.score_table import score_table

TEXT = "ID,Age,Sex,BP,Pulse,Hct (%),Note\n00123,84,F,132/78,72,35.0,=1+1\n"


@pytest.fixture
def scored(bare, saved, tmp_path):
    def score(source, name, **options):
        score_table(bare, saved(source), tmp_path / name, TableOptions(**options))
        return tmp_path / name

    return score


@pytest.fixture(scope="module")
def expected(scores):
    return scores(TEXT).biological_age[0]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "=COUNT(Labs!B3:B9)"
    sheet = book.create_sheet("Labs")
    sheet.append(["June labs"])
    sheet.append(["ID", "DOB", "Sex", "Date", "BP", "Pulse", "Hct", "Note"])
    sheet.append([123, datetime(1940, 3, 15), "F", datetime(2024, 3, 15), "132/78", 72, 0.35, "=1"])
    sheet["H3"].data_type = "s"
    sheet["A3"].number_format, sheet["G3"].number_format = "00000", "0%"
    sheet["H2"].font = Font(bold=True)
    sheet["Z3"].fill = sheet["J3"].fill = PatternFill("solid", fgColor="FFFF00")
    chart = BarChart()
    chart.add_data(Reference(sheet, 6, 3))
    sheet.add_chart(chart, "B9")
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_csv_file_keeps_its_bytes_and_its_decimal_comma(scored, expected):
    lines = [
        "\ufeffJune; labs",
        '"ID"; Age;Sex;BP;Pulse;Hct (%);"Reason"',
        '="00123";84;F;132/78;72;35,0;"fell;\n@home"',
        ";;;;;;",
        "",
    ]
    out = scored("\r\n".join(lines), "out.csv").read_bytes().decode().split("\r\n")
    assert [line[: len(was)] for line, was in zip(out, lines, strict=True)] == lines
    assert out[1].startswith(lines[1] + ";biological_age;age_acceleration;tgage_reason;")
    assert out[2].startswith(f"{lines[2]};{expected};".replace(".", ","))
    assert (out[0], out[3]) == (lines[0], lines[3])


def test_a_workbook_keeps_every_other_part_and_its_formats(scored, workbook, expected):
    out = scored(workbook, "out.xlsx")
    before, after = zipfile.ZipFile(workbook), zipfile.ZipFile(out)
    assert before.namelist() == after.namelist()
    changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
    sheet = openpyxl.load_workbook(out)["Labs"]
    assert (sheet["I2"].value, sheet["I2"].font.b) == ("biological_age", True)
    assert sheet["I3"].value == expected
    assert (sheet["A3"].value, sheet["A3"].number_format) == (123, "00000")
    assert (sheet["H3"].data_type, sheet["Z3"].fill.fgColor.rgb) == ("s", "00FFFF00")


def test_a_parquet_file_keeps_its_types(scored, tmp_path, expected):
    columns = {"id": ["00123"], "age": pa.array([84], "int8"), "sex": ["F"], "tags": [["x"]]}
    columns |= {"bp": ["132/78"], "pulse": [72.0], "hct_pct": pa.array([35], "float32")}
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    out = pq.read_table(scored(tmp_path / "in.parquet", "out.parquet"))
    assert out.select(list(columns)) == pq.read_table(tmp_path / "in.parquet")
    assert out["biological_age"].to_pylist() == [expected]


def test_text_stays_text_in_another_format(scored, workbook):
    sheet = openpyxl.load_workbook(scored(TEXT, "out.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in (sheet["A2"], sheet["F2"], sheet["G2"])] == [
        ("00123", "s"),
        (35, "n"),
        ("=1+1", "s"),
    ]
    rows = list(csv.reader(scored(workbook, "out.csv").read_text().splitlines()))
    assert (rows[2][0], rows[2][1], rows[2][7]) == ("00123", "1940-03-15", "'=1")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_scoring_again_replaces_the_scores(scored, suffix):
    once = scored(TEXT, f"once.{suffix}")
    twice = scored(once, f"twice.{suffix}")
    assert scored(twice, "b.csv").read_text() == scored(once, "a.csv").read_text()
    assert scored(twice, "b.csv").read_text().count("biological_age") == 1


def test_the_input_is_never_written_over(scored, tmp_path):
    (source := tmp_path / "labs.csv").write_text(TEXT)
    (tmp_path / "link.csv").symlink_to(source)
    for name in ("labs.csv", "link.csv"):
        with pytest.raises(TGAgeError, match="the file that is being scored"):
            scored(source, name)
    assert source.read_text() == TEXT


def test_a_second_table_has_to_be_chosen(scored, workbook):
    book = openpyxl.load_workbook(workbook)
    book.copy_worksheet(book["Labs"])["A3"] = "copy"
    book.save(workbook)
    with pytest.raises(TGAgeError, match=r"'Labs', 'Labs Copy'.*--sheet"):
        scored(workbook, "out.csv")
    assert "\ncopy," in scored(workbook, "out.csv", sheet="labs copy").read_text()


def test_a_formula_with_no_result_stays_and_is_not_taken_for_an_empty_cell(scored, workbook):
    book = openpyxl.load_workbook(workbook)
    book["Labs"]["F3"], book["Labs"]["I3"] = "=36*2", "=F3*2"
    book.save(workbook)
    sheet = openpyxl.load_workbook(scored(workbook, "out.xlsx"))["Labs"]
    row = {header.value: cell.value for header, cell in zip(sheet[2], sheet[3], strict=True)}
    assert (sheet["F3"].value, sheet["I3"].value) == ("=36*2", "=F3*2")
    assert (row["n_measured"], row["not_used"]) == (3, "Pulse: not a number")


def test_another_encoding_needs_its_name(scored):
    text = TEXT.replace("=1+1", "café").encode("cp1252")
    with pytest.raises(TGAgeError, match="--encoding"):
        scored(text, "out.csv")
    assert "café".encode("cp1252") in scored(text, "out.csv", encoding="cp1252").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no header"),
        ("a.csv", TEXT.splitlines()[0], "no rows"),
        ("a.csv", TEXT + '"00124,80,M\n' + TEXT, "row 3 has a stray quote"),
        ("a.csv", TEXT + "x" * 200_000, "over 131,072 characters"),
        ("a.csv", TEXT + "," * 1_000, "over 1,000 columns"),
        ("a.csv", TEXT.replace("Sex", "Kind"), "no column for sex"),
        ("a.csv", TEXT.replace("Note", "Hematocrit"), '--column "Hematocrit="'),
        ("a.xlsx", TEXT, "not an Excel workbook"),
        ("a.parquet", TEXT, "damaged"),
        ("a.xls", TEXT, "should end in"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_file_that_cannot_be_read_says_why(scored, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(TGAgeError, match=cause):
        scored(tmp_path / name, "out.csv")
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (opening, "MOST_BYTES", "has over 10 bytes"),
        (excel_file, "MOST_UNPACKED_BYTES", "unpacks to over 10 bytes"),
        (grid, "MOST_CELLS", "has over 10 cells"),
    ],
)
def test_a_file_past_a_limit_is_refused(scored, workbook, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(TGAgeError, match=cause):
        scored(workbook, "out.csv")
