"""Reads and edits a worksheet's XML, for what openpyxl would hide or lose."""

import re
from typing import Any

from lxml import etree  # type: ignore[import-untyped]
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple

from tgage_jobs.feeds.table.grid import UNCALCULATED, Added

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_TAG = f"{{{_MAIN}}}"


def empty_formulas(xml: bytes) -> dict[int, dict[int, str]]:
    """By row and column from 0, the text of formulas that openpyxl takes for empty cells."""
    found: dict[int, dict[int, str]] = {}
    if re.search(rb"[<:]f[ >]", xml):
        for cell in _parsed(xml).xpath(
            "//m:c[@r and m:f and not(m:v/text())]", namespaces={"m": _MAIN}
        ):
            row, column = coordinate_to_tuple(cell.get("r"))
            text = "" if cell.get("t") == "str" else UNCALCULATED
            found.setdefault(row - 1, {})[column - 1] = text
    return found


def with_columns(xml: bytes, header_number: int, added: Added) -> bytes:
    sheet = _parsed(xml)
    additions = dict(enumerate(added.rows(), start=header_number))
    number = 0
    for row in sheet.iter(f"{_TAG}row"):
        number = int(row.get("r", number + 1))
        if any(values := additions.get(number, ())):
            _put(row, number, added.at + 1, values, is_header=number == header_number)
    if (dimension := sheet.find(f"{_TAG}dimension")) is not None:
        _, last = coordinate_to_tuple(dimension.get("ref").rpartition(":")[2])
        last = max(last, added.at + added.columns.num_columns)
        dimension.set("ref", f"A1:{get_column_letter(last)}{number}")
    return etree.tostring(sheet, xml_declaration=True, encoding="UTF-8", standalone=True)


def _parsed(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def _put(row: Any, number: int, first: int, values: tuple[Any, ...], is_header: bool) -> None:
    row.attrib.pop("spans", None)
    column, place, header_style = 0, 0, None
    for cell in row.findall(f"{_TAG}c"):
        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
        cell.set("r", f"{get_column_letter(column)}{number}")
        if column < first:
            place, header_style = place + 1, cell.get("s") if is_header else None
        elif column < first + len(values):
            row.remove(cell)
    for column, value in enumerate(values, start=first):
        if value is None:
            continue
        cell = etree.SubElement(row, f"{_TAG}c", r=f"{get_column_letter(column)}{number}")
        row.insert(place, cell)
        place += 1
        if header_style:
            cell.set("s", header_style)
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(cell, f"{_TAG}is"), f"{_TAG}t")
            text.text = ILLEGAL_CHARACTERS_RE.sub(" ", value)
        else:
            cell.set("t", "b" if isinstance(value, bool) else "n")
            etree.SubElement(cell, f"{_TAG}v").text = str(+value)
