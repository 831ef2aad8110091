"""The commands and their options."""

import argparse
from pathlib import Path
from typing import Any

_ESTIMATORS = ("adaptive", "catoni", "median_of_means", "truncated", "empirical")
_FILE_HELP = "one row per case, as CSV, TSV, gzip, Excel, Parquet or .npy; - for standard input"
_MARKS = {"comma": ",", "point": ".", "semicolon": ";", "space": " ", "tab": "\t", r"\t": "\t"}


class _PrintVersion(argparse.Action):
    """Look the version up on demand: importlib.metadata would double the time of --help."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"steadypca {version('steadypca')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    """Return the parser for the whole command line."""
    parser = argparse.ArgumentParser(
        prog="steadypca",
        description="Robust PCA: components that do not change when the sample does.",
        epilog="Start with: steadypca fit table.csv",
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    fit = commands.add_parser(
        "fit",
        help="find the principal components of a table",
        description="Find the principal components of a table and print a summary.",
        usage="steadypca fit FILE [-k K] [--scale] [--out DIR] [--json] [options]",
        prog="steadypca fit",
    )
    fit.add_argument("file", type=Path, metavar="FILE", help=_FILE_HELP)
    _add_model_options(fit)
    _add_output_options(fit)
    _add_reading_options(fit)
    return parser


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add(
        "-k",
        "--components",
        type=_cut,
        default="auto",
        metavar="K",
        help="components to keep: a count (3), a soft cut (2:5), a share of the variance (0.9), "
        "all, or auto (the default)",
    )
    add(
        "--estimator",
        type=lambda name: name.replace("-", "_"),
        choices=_ESTIMATORS,
        default=_ESTIMATORS[0],
        metavar="E",
        help="%(choices)s (default: %(default)s; empirical is classical PCA)",
    )
    add("--scale", action="store_true", help="give each column unit variance first")
    add("--whiten", action="store_true", help="give each score unit variance")
    add("--no-center", dest="center", action="store_false", help="do not subtract the centre")
    add(
        "--errors",
        type=lambda name: name.replace("-", "_"),
        choices=("set_aside", "keep"),
        default="set_aside",
        help="what to do with rows that no plausible tail explains (default: %(default)s)",
    )
    add("--seed", type=_natural, default=0, metavar="N", help="random seed (default: %(default)s)")


def _add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, metavar="DIR", help="write scores.csv and loadings.csv to this folder")
    add("--json", action="store_true", help="print one JSON object in place of the summary")


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading",
        "Needed only where the file leaves room for doubt. NAMES is a list such as a,b,c.",
    ).add_argument
    for option, meaning in {
        "--columns": "analyse only these columns",
        "--include": "analyse these columns although they look like ids, dates or labels",
        "--ignore": "carry these columns to the output without analysing them",
    }.items():
        add(option, action="append", default=[], metavar="NAMES", help=meaning)
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or by position from 1")
    add("--header", type=_natural, metavar="LINE", help="the line that holds the column names")
    add("--no-header", dest="header", action="store_const", const=0, help="there is no such line")
    add(
        "--missing",
        action="append",
        default=[],
        metavar="TEXT",
        help="one more way in which a missing value is written, such as -9999 or n.m.",
    )
    add("--totals", choices=("drop", "keep"), help="what to do with rows that look like totals")
    add("--decimal", type=_decimal, metavar="MARK", help="point or comma")
    add("--delimiter", type=_delimiter, metavar="CHAR", help="a character, tab or space")
    add("--encoding", metavar="NAME", help="a text encoding, such as cp1251 or shift_jis")


def _cut(text: str) -> int | float | str | tuple[int, int] | None:
    """Turn the value of -k into ``n_components``."""
    full, colon, last = text.partition(":")
    if text in {"auto", "all"}:
        return None if text == "all" else text
    try:
        if colon and 0 <= int(full) <= int(last) and int(last) >= 1:
            return int(full), int(last)
        if text.isdecimal() and int(text) >= 1:
            return int(text)
        if 0 < float(text) < 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a cut. Give a count from 1, R:S with R at most S, "
        "a share between 0 and 1, all or auto"
    )


def _natural(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0")
    return int(text)


def _decimal(text: str) -> str:
    mark = _MARKS.get(text, text)
    if mark not in {".", ","}:
        raise argparse.ArgumentTypeError(f"{text!r} is neither point nor comma")
    return mark


def _delimiter(text: str) -> str:
    mark = _MARKS.get(text, text)
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not a single ASCII character, tab or space")
    return mark
