"""Files in and out: find the table of numbers in a CSV file, and write results safely."""

from steadypca.io.reader import read_table
from steadypca.io.table import ReadOptions, Table, TableError
from steadypca.io.writer import check_targets, write_csv_files

__all__ = ["ReadOptions", "Table", "TableError", "check_targets", "read_table", "write_csv_files"]
