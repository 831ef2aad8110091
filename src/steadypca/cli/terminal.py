"""The only way out to the terminal, so that no text from a file can act on it."""

import re
import sys
from collections.abc import Iterable
from typing import TextIO

from steadypca.text import inert

# The library's messages name its parameters; these are the options that set them.
_OPTIONS = {
    r"n_components=\((\d+), (\d+)\)": r"-k \1:\2",
    r"n_components=": "-k ",
    r"\bn_components\b": "-k",
    r" \(n_samples=\d+, n_features=\d+\)": "",
    r"random_state=": "--seed ",
    r"block_length=": "--block-length ",
    r"smoothing=": "--smooth ",
    r"(scale|whiten)=True": r"--\1",
    r"center=False": "--no-center",
    r"\b(errors|estimator|landmarks|kernel)=['\"](\w+)['\"]": r"--\1 \2",
    r"\b(contamination|gamma|degree|coef0|landmarks)=": r"--\1 ",
    r"the value (\S+),(.*)replace it with NaN": r"the value \1,\2use --missing=\1",
    r"\b(of|in) X\b": r"\1 the table",
}


def in_options(message: str) -> str:
    """Reword a message from the library for someone at the command line."""
    for parameter, option in _OPTIONS.items():
        message = re.sub(parameter, option, message)
    return message


def show(lines: Iterable[str]) -> None:
    """Print lines on standard output."""
    for line in lines:
        _print(line, sys.stdout)


def complain(level: str, message: str) -> None:
    """Print an error or a warning on standard error."""
    _print(f"steadypca: {level}: {' '.join(message.split())}", sys.stderr)


def _print(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(
        inert(line).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True
    )
