"""Files in and out: find the table of numbers in a file, and write results safely."""

from steadypca.io.formats import STANDARD_INPUT
from steadypca.io.reader import TableFile, open_table, read_table
from steadypca.io.stored import StoredTable, is_large, store_table
from steadypca.io.table import ReadOptions, Table, TableError
from steadypca.io.writer import check_targets, write_csv, write_csv_files

__all__ = [
    "STANDARD_INPUT",
    "ReadOptions",
    "StoredTable",
    "Table",
    "TableError",
    "TableFile",
    "check_targets",
    "is_large",
    "open_table",
    "read_table",
    "store_table",
    "write_csv",
    "write_csv_files",
]
