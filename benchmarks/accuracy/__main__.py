"""Score RobustPCA's defaults and its peers against the truth, and print Markdown."""

import argparse
from pathlib import Path

from benchmarks.accuracy import tables
from benchmarks.accuracy.cases import cases
from benchmarks.accuracy.scores import evaluate
from benchmarks.markdown import versions
from benchmarks.peers import PEERS, version

BUILD = Path(__file__).parents[2] / "build"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="part of a case's or group's name")
    parser.add_argument("--tables", type=Path, metavar="FOLDER", help="CSV files to score as well")
    parser.add_argument("--repeats", type=int, default=20, help="samples a case (default: 20)")
    parser.add_argument("--figure", type=Path, default=BUILD / "accuracy.png", metavar="FILE")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if options.tables and not any(options.tables.glob("*.csv")):
        parser.error(f"found no CSV files in {options.tables}")

    groups = {}
    for case in cases(options.tables):
        if options.pattern.lower() in f"{case.group} {case.name}".lower():
            groups.setdefault(case.group, []).append(case)
    if not groups:
        parser.error(f"no case matches {options.pattern!r}")

    print(f"# Accuracy\n\n{options.repeats} samples a case; {versions(p.package for p in PEERS)}.")
    for peer in PEERS:
        if not version(peer.package):
            print(f"{peer.name} is skipped: {peer.package} is not installed.")
    print(tables.LEGEND, end="")

    cache = BUILD / "accuracy"
    cache.mkdir(parents=True, exist_ok=True)
    results = {group: [] for group in groups}
    for group, done in results.items():
        print(f"\n## {group}\n\n{tables.CASE_HEADER}")
        for case in groups[group]:
            done.append(evaluate(case, options.repeats, cache))
            print(tables.case_row(done[-1]), flush=True)
        print("", *tables.summary(done), sep="\n")

    if version("matplotlib"):
        from benchmarks.accuracy.figure import draw

        draw(results, options.figure)
        print(f"\nThe figure is in {options.figure}.")
    else:
        print("\nThe figure is skipped: matplotlib is not installed.")


if __name__ == "__main__":
    main()
