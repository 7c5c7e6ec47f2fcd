"""A table with one row a resident or a visit, as people keep it. See docs/spreadsheets.md."""
