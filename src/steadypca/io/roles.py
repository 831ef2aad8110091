"""Decide which columns are measurements, and why the others are not."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from steadypca.arrays import Array
from steadypca.io.convert import try_cast
from steadypca.io.spelling import split_numeral
from steadypca.io.table import ReadOptions, TableError, quote, quote_some

EMPTY = "empty"
# Fewer whole numbers than this can count up, or look like dates, by chance.
_SHORTEST_COUNT = 5
# Years; spreadsheets' day numbers from 1954 to 2064; 202401; 20240131 and clocks in seconds.
_DATE_RANGES = ((1000, 2200), (20_000, 60_000), (190_001, 210_012), (19_000_101, np.inf))

# Matched against the name in lower case, with its words separated by single spaces.
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp|datum|fecha)|year|jahr|yr")
_TIME_NAME = re.compile(r"time( .{1,3})?|quarter|month|week|day|period")
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|zip|zipcode|postcode)|id .*|(zip|postal) code|subject|unnamed \d+"
    r"|(row|case|sample|serial|subject|patient|record) ?(no|nr|num|number)"
)
# These also name measurements (NO is nitric oxide), so the values must look like ids too.
_DOUBTFUL_ID_NAME = re.compile(r"#|no|nr|index|idx|key|row|rownames|obs|sample")
_AMOUNT_NAME = re.compile(r"(n|num|number of) .*|.*\b(counts?|total|per|since|to date)\b.*")
_LABEL_NAME = re.compile(r"labels?|class|target|group|cluster|category")
_WHOLE_NUMBER = re.compile(r"-?\d+([.,]0)?")
_FRACTION = re.compile(r"\d[.,]\d*[1-9]")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
# Cells that are meant as numbers although they cannot be read as one: a detection limit such as
# "<0.5", or two numbers that the wrong delimiter has left together.
_NEARLY_A_NUMBER = re.compile(r"[<>≤≥~]=? ?[-\d.,]+|\W*\d[\d.,%€ ]*[;\t]\W*\d.*")


def chosen_roles(names: list[str], options: ReadOptions) -> dict[str, str | None]:
    """Return the user's choices: for each column, why it is ignored, or None to analyse it.

    Those named by ``options.columns`` come first, in that order.
    """
    roles: dict[str, str | None] = dict.fromkeys(_resolve(options.columns, names, "--columns"))
    if roles:
        roles |= {name: "not in --columns" for name in names if name not in roles}
    roles |= dict.fromkeys(_resolve(options.include, names, "--include"))
    roles |= dict.fromkeys(_resolve(options.ignore, names, "--ignore"), "in --ignore")
    return roles


def reason_to_ignore(name: str, column: pa.ChunkedArray, filled: list[str]) -> str | None:
    """Say why a column is not a measurement, or return None if it is one.

    ``filled`` is a spread of its cells that are not missing.
    """
    if not filled:
        return EMPTY
    if not _mostly_numbers(filled):
        return "text"
    words = _words(name)
    if _AMOUNT_NAME.fullmatch(words):
        words = ""
    if _DATE_NAME.fullmatch(words) and _could_be_dates(filled, column):
        return "a date, by its name"
    if _TIME_NAME.fullmatch(words) and _is_sorted(_values(column)):
        return "a time, by its name and order"

    whole = list(filter(_WHOLE_NUMBER.fullmatch, filled))
    if 2 * len(whole) <= len(filled) or any(map(_FRACTION.search, filled)):
        return None
    if _ID_NAME.fullmatch(words) or (_DOUBTFUL_ID_NAME.fullmatch(words) and _names_rows(column)):
        return "an id, by its name"
    if _LABEL_NAME.fullmatch(words):
        return "a label, by its name"
    if any(re.match(r"0\d", cell) for cell in whole):
        return "codes with leading zeros"
    if len(filled) >= _SHORTEST_COUNT and all(map(_COMPACT_DATE.fullmatch, filled)):
        return "dates"
    # The top alone clears nearly every column, and saves converting it twice.
    if _counts_up(column[:_SHORTEST_COUNT]) and _counts_up(column):
        return "row numbers"
    return None


def _words(name: str) -> str:
    """Turn ``patientID`` and ``Patient_Id`` alike into ``patient id``."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=I[Dd]$|Date$)", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _mostly_numbers(filled: list[str]) -> bool:
    numerals = list(filter(None, map(split_numeral, filled)))
    # Whole numbers with assorted letters attached (1st, 2nd; 12A, 12B) are codes.
    lettered = [n.unit for n in numerals if n.unit.isalpha() and n.digits.isdigit()]
    n_codes = len(lettered) if len(set(lettered)) > 1 else 0
    n_nearly = len(list(filter(_NEARLY_A_NUMBER.fullmatch, filled)))
    return 2 * (len(numerals) - n_codes + n_nearly) >= len(filled)


def _values(column: pa.ChunkedArray) -> Array:
    """Return a column's numbers, or none unless all are plainly written."""
    values = try_cast(column.drop_null(), pa.float64())
    return np.empty(0) if values is None else values


def _counts_up(column: pa.ChunkedArray) -> bool:
    values = _values(column)
    return len(values) >= _SHORTEST_COUNT and bool(np.all(values[1:] == values[:-1] + 1))


def _is_sorted(values: Array) -> bool:
    return len(values) >= _SHORTEST_COUNT and bool(np.all(values[1:] >= values[:-1]))


def _names_rows(column: pa.ChunkedArray) -> bool:
    return len(column.unique()) == len(column) or _is_sorted(_values(column))


def _could_be_dates(filled: list[str], column: pa.ChunkedArray) -> bool:
    numerals = filter(None, map(split_numeral, filled))
    values = [numeral.value(".") or numeral.value(",") or 0 for numeral in numerals]
    in_range = (all(low <= value <= high for value in values) for low, high in _DATE_RANGES)
    return any(in_range) or _is_sorted(_values(column))


def _resolve(requests: Sequence[str], names: list[str], option: str) -> list[str]:
    """Return the columns meant by some names, or comma-separated lists of them."""
    by_key = {_key(name): name for name in names} | {name: name for name in names}
    found = []
    for request in requests:
        for part in [request] if _key(request) in by_key else request.split(","):
            name = by_key.get(part.strip()) or by_key.get(_key(part))
            if name is None:
                raise TableError(
                    f"{option}: there is no column {quote(part)}. "
                    f"The columns are {quote_some(names)}."
                )
            found.append(name)
    return found


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
