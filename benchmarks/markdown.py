"""What both benchmarks print."""

from collections.abc import Iterable

from benchmarks.peers import version


def row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"


def header(*titles: str) -> str:
    return row(*titles) + "\n" + row(*["---"] * len(titles))


def versions(packages: Iterable[str]) -> str:
    names = dict.fromkeys(["steadypca", "numpy", "scipy", "scikit-learn", *packages])
    return ", ".join(f"{name} {version(name) or 'not installed'}" for name in names)
