"""Decide which columns are measurements, and why the others are not."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from steadypca.io.spelling import is_missing, split_numeral
from steadypca.io.table import ReadOptions, TableError, quote

# A column is judged on this many cells, spread over its whole length.
_JUDGED_CELLS = 1_000
# Fewer whole numbers than this can count up by chance.
_SHORTEST_COUNT = 5
_MOST_LISTED_NAMES = 12

# Matched against the name in lower case, with its words separated by single spaces.
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp|datum|fecha)|year")
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|zip|zipcode|postcode)|id .*|(zip|postal) code"
    r"|(row|case|sample|serial|subject|patient|record) ?(no|nr|num|number)"
    r"|#|no|nr|index|idx|key|row|rownames|subject|unnamed \d+"
)
_LABEL_NAME = re.compile(r"label|class|target|group|cluster|category")
_WHOLE_NUMBER = re.compile(r"-?\d+(\.0)?")
_FRACTION = re.compile(r"\d[.,]\d*[1-9]")
# Cells that are meant as numbers although they cannot be read as one: a detection limit such as
# "<0.5", or two numbers that the wrong delimiter has left together.
_NEARLY_A_NUMBER = re.compile(r"[<>≤≥~]=? ?[-\d.,]+|[-\d.,]+( ?[;\t] ?[-\d.,]+)+")


def chosen_roles(names: list[str], options: ReadOptions) -> dict[str, str | None]:
    """Return the user's choices: for each column, why it is ignored, or None to analyse it."""
    roles: dict[str, str | None] = {}
    if options.columns:
        roles |= dict.fromkeys(names, "not in --columns")
        roles |= dict.fromkeys(_resolve(options.columns, names, "--columns"))
    roles |= dict.fromkeys(_resolve(options.include, names, "--include"))
    roles |= dict.fromkeys(_resolve(options.ignore, names, "--ignore"), "in --ignore")
    return roles


def reason_to_ignore(name: str, cells: list[str], *, is_index: bool) -> str | None:
    """Say why a column of text is not a measurement, or return None if it is one.

    ``cells`` are those that are not blank. ``is_index`` marks an unnamed first column under a
    header, where pandas and R put row names.
    """
    judged = cells[:: max(1, len(cells) // _JUDGED_CELLS)]
    filled = [cell.strip() for cell in judged if not is_missing(cell)]
    if not filled:
        return "empty" if all(map(is_missing, set(cells))) else "mostly empty"
    words = _words(name)
    if _DATE_NAME.fullmatch(words):
        return "a date, by its name"
    if not _mostly_numbers(filled):
        return "text"

    whole = list(filter(_WHOLE_NUMBER.fullmatch, filled))
    if 2 * len(whole) <= len(filled) or any(map(_FRACTION.search, filled)):
        return None
    if _ID_NAME.fullmatch(words):
        return "an id, by its name"
    if _LABEL_NAME.fullmatch(words):
        return "a label, by its name"
    if any(re.match(r"0\d", cell) for cell in whole):
        return "codes with leading zeros"
    if (is_index and len(set(whole)) == len(whole)) or _counts_up(cells):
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


def _counts_up(cells: list[str]) -> bool:
    try:
        values = np.fromiter(map(float, cells), dtype=float)
    except ValueError:
        return False
    return len(values) >= _SHORTEST_COUNT and bool(np.all(np.diff(values) == 1))


def _resolve(requests: Sequence[str], names: list[str], option: str) -> list[str]:
    """Return the columns meant by some names, or comma-separated lists of them."""
    by_key = {_key(name): name for name in names} | {name: name for name in names}
    found = []
    for request in requests:
        for part in [request] if _key(request) in by_key else request.split(","):
            name = by_key.get(part.strip()) or by_key.get(_key(part))
            if name is None:
                listed = ", ".join(map(quote, names[:_MOST_LISTED_NAMES]))
                more = ", ..." if len(names) > _MOST_LISTED_NAMES else "."
                raise TableError(
                    f"{option}: there is no column {quote(part)}. The columns are {listed}{more}"
                )
            found.append(name)
    return found


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
