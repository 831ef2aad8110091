"""The results as Markdown."""

from collections.abc import Iterator
from statistics import geometric_mean

from benchmarks.accuracy.scores import OURS, Result
from benchmarks.markdown import header, row
from benchmarks.peers import CLASSICAL, PEERS

METHODS = (OURS, *(peer.name for peer in PEERS))

LEGEND = """Losses are multiples of the best peer's on the same case, so lower is better.
Ratios that end in "/ ours" are above 1 where steadypca leads. A dash is a method that did not run.
"""

CASE_HEADER = header("Case", *METHODS, "Best peer / ours", "Variance error, classical / ours")


def case_row(result: Result) -> str:
    losses = result.relative_losses
    cells = dict.fromkeys(METHODS, "-") | dict.fromkeys(result.failed, "failed")
    cells |= {name: f"{loss:.2f}" for name, loss in losses.items()}
    variances = _variance_ratio(result, CLASSICAL.name)
    return row(result.case.name, *cells.values(), f"{1 / losses[OURS]:.2f}", f"{variances:.2f}")


def summary(results: list[Result]) -> Iterator[str]:
    """One group's geometric means, each with its extreme."""
    yield header("Method", "Cases", "Loss (worst)", "Variance error / ours (lowest)")
    for name in METHODS:
        if ran := [result for result in results if name in result.relative_losses]:
            losses = [result.relative_losses[name] for result in ran]
            ratios = [ratio for result in ran if (ratio := _variance_ratio(result, name))]
            yield row(name, len(ran), _mean_and(max, losses), _mean_and(min, ratios))
    leads = [1 / result.relative_losses[OURS] for result in results]
    yield f"\nBest peer of each case / ours (lowest): {_mean_and(min, leads)}."


def _variance_ratio(result: Result, name: str) -> float | None:
    error = result.peers[name].variance_error if name in result.peers else None
    return error and error / result.ours.variance_error


def _mean_and(extreme, values: list[float]) -> str:
    return f"{geometric_mean(values):.2f} ({extreme(values):.2f})" if values else "-"
