"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5, (12), 12-, $12, 12 kg."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "n/d", "n.d.", "nd", "k.a.", "missing", "nil", "(blank)"}
    | {"nan", "-nan", "nat", "<na>", "null", "none", "undefined", "\\n"}  # as programs print it
    | {"#n/a", "#na", "#nv", "#null!"}  # as spreadsheets do
    | {"?", ".", "..", "...", ":", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}"}
)
# The cells at the top of a file are examined three times: for layout, role and decimal mark.
_REMEMBERED_CELLS = 2**16
_CURRENCY = "[$€£¥₹₩₽₪₺₫₱฿]"
_NUMERAL = re.compile(
    rf"""
    (?P<open>\()? (?P<sign>[-+])? \ ?
    (?: (?P<currency>[A-Z]{{0,2}}{_CURRENCY}|(?:USD|EUR|GBP|CHF|JPY)) \ *
        (?: (?P<inner_sign>[-+]) | (?P<inner_open>\() )? )?
    (?P<digits> [.,]?\d+ (?:[.,]\d+ | [ ']\d{{3}})* [.,]? (?:e[-+]?\d+|d[-+]\d+)?
        | inf(?:inity)? (?!\w) )
    (?P<trailing_sign>-)?
    (?P<unit> \ ? (?:{_CURRENCY}|[%‰]|°?[^\W\d_]{{1,5}}(?:/[^\W\d_]{{1,3}})?|°) )?
    (?(open)\)) (?(inner_open)\))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}", "--'")
_GROUP_MARKS = {".": ", '", ",": ". '"}


def _grammar(decimal: str) -> re.Pattern[str]:
    group = f"[{_GROUP_MARKS[decimal]}]"
    # Groups of two come before the last three digits in Indian usage: 12,34,567.
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}|\d*"
    fraction = rf"(?:[{decimal}]\d*)?"
    return re.compile(rf"(?:{whole}){fraction}|\d*{fraction}e[-+]?\d+|inf(?:inity)?")


_GRAMMARS = {decimal: _grammar(decimal) for decimal in _GROUP_MARKS}
_TO_PYTHON = {mark: str.maketrans(mark, ".", groups) for mark, groups in _GROUP_MARKS.items()}


class Numeral(NamedTuple):
    """A written number taken apart, before its decimal mark is known."""

    negative: bool
    digits: str
    unit: str

    def value(self, decimal: str) -> float | None:
        """Return the number under this decimal mark, or None if it cannot be read that way."""
        if not _GRAMMARS[decimal].fullmatch(self.digits):
            return None
        size = float(self.digits.translate(_TO_PYTHON[decimal]))
        return -size if self.negative else size


def is_missing(cell: str) -> bool:
    """Say whether a cell is empty or holds one of the usual words for "no value"."""
    return cell.strip().lower() in _MISSING


@lru_cache(maxsize=_REMEMBERED_CELLS)
def split_numeral(cell: str) -> Numeral | None:
    """Take a cell apart, or return None if it is a number under neither decimal mark."""
    if not cell.isascii():
        # NFKC turns full-width digits and no-break spaces into their plain forms.
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    cell = cell.strip()
    if cell.startswith(("'", '="')):
        # The two ways of making a spreadsheet keep a number as text.
        cell = cell.strip("'=\"")
    match = _NUMERAL.fullmatch(cell)
    if match is None:
        return None
    digits = match["digits"].lower().replace("d", "e")  # Fortran writes 1.5D+03.
    if not any(grammar.fullmatch(digits) for grammar in _GRAMMARS.values()):
        return None
    signs = match.group("sign", "inner_sign", "trailing_sign")
    unit = (match["currency"] or "") + (match["unit"] or "")
    return Numeral(bool(match["open"] or match["inner_open"]) or "-" in signs, digits, unit)


def plain_pattern(decimal: str | None) -> str:
    """Return a pattern for the numbers that need no taking apart; whole ones if given no mark."""
    if decimal is None:
        return r"^-?[0-9]+$"
    return rf"^-?([0-9]+[{decimal}]?[0-9]*|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?$"


def likely_decimal(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that most cells demand, or None if none demands one.

    ``0,5`` and ``1.234,5`` demand a comma. ``12`` and ``1,234`` can be read either way.
    """
    votes = dict.fromkeys(_GRAMMARS, 0)
    for numeral in filter(None, map(split_numeral, cells)):
        readable = [mark for mark in votes if _GRAMMARS[mark].fullmatch(numeral.digits)]
        if len(readable) == 1:
            votes[readable[0]] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None
