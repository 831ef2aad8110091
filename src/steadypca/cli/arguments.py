"""The commands and their options."""

import argparse
from pathlib import Path
from typing import Any

_ESTIMATORS = ("adaptive", "catoni", "median_of_means", "truncated", "empirical")
_KERNELS = ("rbf", "laplacian", "poly", "sigmoid", "cosine", "chi2", "linear")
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
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", required=True, dest="command"
    )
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
    fit.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="make the passes on a Dask cluster, such as tcp://host:8786",
    )
    _add_reading_options(fit)

    transform = commands.add_parser(
        "transform",
        help="score new rows with a saved model",
        description="Score new rows. Columns are matched by name; the others are carried along.",
        usage="steadypca transform MODEL FILE [--out CSV] [options]",
        prog="steadypca transform",
    )
    transform.add_argument("model", type=Path, metavar="MODEL", help="model.npz from fit --out")
    transform.add_argument("file", type=Path, metavar="FILE", help=_FILE_HELP)
    transform.add_argument(
        "--out",
        type=Path,
        metavar="CSV",
        help="a .csv file, or a folder for scores.csv (default: standard output)",
    )
    _add_reading_options(transform)

    compare = commands.add_parser(
        "compare",
        help="say whether two fits differ by more than sampling noise",
        description="Give the angles between two fits, and whether sampling noise explains them. "
        "A table is fitted first: like the model beside it, or else with the options below.",
        usage="steadypca compare A B [-k K] [--scale] [--json] [options]",
        prog="steadypca compare",
    )
    for name in ("first", "second"):
        compare.add_argument(
            name, type=Path, metavar="AB"[name == "second"], help="a table, or a saved model"
        )
    compare.add_argument("--json", action="store_true", help="print one JSON object")
    _add_model_options(compare)
    _add_reading_options(compare)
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
    add(
        "--contamination",
        type=float,
        default=0.0,
        metavar="SHARE",
        help="find the PCA of the bulk, whatever this share of the rows does (under 0.5)",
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
    add(
        "--block-length",
        type=_natural,
        metavar="N",
        help="consecutive rows that error bars resample together; 1 if row order is not time "
        "(default: chosen from the data)",
    )

    group = parser.add_argument_group("curves and kernels")
    either = group.add_mutually_exclusive_group().add_argument
    either("--curves", action="store_true", help="each row is a curve, and the header is its grid")
    either("--kernel", choices=_KERNELS, metavar="NAME", help="kernel PCA: %(choices)s")
    add = group.add_argument
    add(
        "--smooth",
        dest="smoothing",
        type=lambda text: text if text == "auto" else float(text),
        nargs="?",
        const="auto",
        metavar="DF",
        help="smooth the curves to so many degrees of freedom (default: chosen from the data)",
    )
    add("--gamma", type=float, help="the kernel's coefficient (default: from the data)")
    add("--degree", type=float, help="of the poly kernel (default: 3)")
    add("--coef0", type=float, help="of the poly and sigmoid kernels (default: 1)")
    add(
        "--landmarks",
        type=lambda text: text if text in {"auto", "exact"} else _natural(text),
        metavar="N",
        help="a number of landmarks, or exact (default: by the number of rows)",
    )


def _add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="write scores.csv, loadings.csv, model.npz and report.html to this folder",
    )
    add("--varimax", action="store_true", help="also give the varimax rotation of the components")
    add("--no-bars", dest="bars", action="store_false", help="skip the error bars")
    add("--no-outliers", dest="outliers", action="store_false", help="skip the search for outliers")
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
        if colon and 1 <= int(full) <= int(last):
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
