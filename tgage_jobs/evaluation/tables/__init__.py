"""The figures of each table, as frames. The words around them are in `sections`."""
