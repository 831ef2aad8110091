"""The only way out to the terminal, so that no text from a file can act on it."""

import sys
import unicodedata
from collections.abc import Iterable
from typing import TextIO

# Control codes, format marks (which can reverse a line), lone surrogates and line separators.
_ACTIVE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def show(lines: Iterable[str]) -> None:
    """Print lines on standard output."""
    for line in lines:
        _print(line, sys.stdout)


def complain(level: str, message: str) -> None:
    """Print an error or a warning on standard error."""
    _print(f"steadypca: {level}: {' '.join(message.split())}", sys.stderr)


def _print(line: str, stream: TextIO) -> None:
    inert = "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in _ACTIVE_CATEGORIES else char
        for char in line
    )
    encoding = stream.encoding or "utf-8"
    print(inert.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
