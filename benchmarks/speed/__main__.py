"""Time steadypca beside its peers, and print Markdown. Exits with 1 if a target is missed."""

import argparse
import pkgutil
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.markdown import header, row, versions
from benchmarks.peers import version
from benchmarks.speed import cases, machine
from benchmarks.speed.case import Call, Case, Stage
from benchmarks.speed.measure import median_seconds, peak_bytes

MISSED = "**missed**"


def find(pattern: str) -> list[Case]:
    """The cases of every module in `cases/` whose own name or module's name holds `pattern`."""
    return [
        case
        for module in pkgutil.iter_modules(cases.__path__)
        for case in import_module(f"{cases.__name__}.{module.name}").CASES
        if pattern.lower() in f"{module.name} {case.name}".lower()
    ]


def compare(case: Case, quick: bool) -> Iterator[tuple[str, ...]]:
    """The table's rows for one case: one for each peer, and one for memory."""

    def judged(ratio: float, target: float | None) -> tuple[str, str, str]:
        verdict = "" if quick or target is None else "met" if ratio <= target else MISSED
        return f"{ratio:.3g}", "" if target is None else f"{target:g}", verdict

    for call in [case.ours, *case.peers]:
        if missing := _missing(call):
            yield call.name, "", "", "", "", f"skipped: {missing} is not installed"
    peers = [peer for peer in case.peers if not _missing(peer)]
    if _missing(case.ours) or not (peers or case.memory):
        return
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        data = case.data(Stage(Path(folder), quick))
        ours, *others = median_seconds([case.ours, *peers], data, quick)
        peak = case.memory and peak_bytes(case.ours, data)
    for peer, theirs in zip(peers, others, strict=True):
        yield peer.name, _time(ours), _time(theirs), *judged(ours / theirs, case.target)
    if case.memory:
        sizes = (f"{size / 1e6:,.1f} MB" for size in (peak, data.nbytes))
        yield (
            "peak extra memory against the input",
            *sizes,
            *judged(peak / data.nbytes, case.memory),
        )


def _missing(call: Call) -> str | None:
    return next((package for package in call.needs if not version(package)), None)


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1e3 * seconds:.3g} ms"


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="part of a case's or module's name")
    parser.add_argument("--quick", action="store_true", help="only check that the cases run")
    options = parser.parse_args()
    if not (chosen := find(options.pattern)):
        parser.error(f"no case matches {options.pattern!r}")

    needs = [name for case in chosen for call in [case.ours, *case.peers] for name in call.needs]
    print(f"# Speed\n\n{machine.describe()}.\n{versions(needs)}.\n")
    if options.quick:
        print("A quick run: one call each on shrunken data, so the figures mean nothing.\n")
    print(header("Case", "Peer", "Ours", "Theirs", "Ours / theirs", "At most", "Result"))
    missed = False
    for case in chosen:
        for cells in compare(case, options.quick):
            print(row(case.name, *cells), flush=True)
            missed |= MISSED in cells
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
