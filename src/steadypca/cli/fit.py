"""``steadypca fit``: read a table, while scikit-learn loads for the analysis."""

import argparse
from functools import partial
from importlib import import_module

from steadypca.cli.inputs import naming, opened, read_options
from steadypca.cli.terminal import show
from steadypca.io import check_targets
from steadypca.samples.progress import progress

_FILES = ("scores.csv", "loadings.csv", "model.npz", "report.html")


def run(arguments: argparse.Namespace) -> None:
    if arguments.varimax and arguments.kernel:
        raise ValueError("--varimax does not go with --kernel, whose components have no loadings.")
    targets = {}
    if arguments.out is not None:
        names = [name for name in _FILES if not (arguments.kernel and name == "loadings.csv")]
        targets = {name: arguments.out / name for name in names}
        check_targets(targets.values(), arguments.file)

    results = partial(import_module, "steadypca.cli.results")
    with (
        progress("Reading and fitting"),
        naming(arguments.file),
        opened(arguments.file, read_options(arguments), arguments.scheduler, results) as table,
    ):
        lines = results().fit_and_write(table, arguments, targets)
    show(lines)
