"""Commands on a spreadsheet with one row a resident or a visit."""
