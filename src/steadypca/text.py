"""Users' text, made safe to show."""

import unicodedata

# Control codes, format marks (which can reverse a line), lone surrogates and line separators.
_ACTIVE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_NOT_IN_XML = "\ufffe\uffff"

JOINERS = "\u200c\u200d"
"""Format marks that Persian, Indic scripts and emoji are spelled with."""


def inert(text: str, spare: str = "") -> str:
    """Write each character that acts instead of showing as its escape, except those in `spare`."""
    if text.isprintable():
        return text

    def acts(char: str) -> bool:
        return unicodedata.category(char) in _ACTIVE_CATEGORIES or char in _NOT_IN_XML

    return "".join(ascii(char)[1:-1] if acts(char) and char not in spare else char for char in text)


def cells(text: str) -> int:
    """The width in Latin letters. A Chinese character takes two, and an accent none."""
    letters = (char for char in text if not unicodedata.combining(char))
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in letters)


def shorten(name: object, width: int) -> str:
    """An inert name of at most `width` cells. Its middle goes, as names often differ at the end."""
    text = inert(str(name), JOINERS)
    if cells(text) <= width:
        return text
    head, tail = text[:width], text[-(width // 3) :]
    while cells(tail) > width // 3:
        tail = tail[1:]
    while cells(head + tail) >= width:
        head = head[:-1]
    return f"{head}…{tail}"
