"""The README's picture: the first component from many samples of two laws, by three methods.

Usage: python -m benchmarks.why [FIGURE]. It needs R's rrcov.
"""

import sys

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.accuracy.figure import BLUE, INK
from benchmarks.accuracy.laws import Law, gaussian, mixture, point, student
from benchmarks.peers import CLASSICAL, ROBPCA
from steadypca import RobustPCA

ROWS, COLUMNS, SAMPLES = 500, 10, 40
ORANGE = "#c2570c"
REACH = 16
"""Half the height of a panel. A few heavy-tailed rows lie beyond it."""

METHODS = {
    "classical PCA": lambda X: CLASSICAL.fit(X, 2).axes[0],
    "ROBPCA": lambda X: ROBPCA.fit(X, 2).axes[0],
    "steadypca": lambda X: RobustPCA(2).fit(X).components_[0],
}


def laws() -> dict[str, Law]:
    """By title. The first column is the true first component of each."""

    def root(*leading: float) -> np.ndarray:
        return np.diag([*leading] + [1.0] * (COLUMNS - len(leading)))

    bulk, far = gaussian(root(1, 2)), point(14 * np.eye(COLUMNS)[0])
    return {
        "Heavy tails (Student-t, 3 d.f.)": student(root(4, 3), 3),
        "A rare group (5% of the rows)": mixture([0.95, 0.05], [bulk, bulk + far]),
    }


def fan(panel: Axes, X: np.ndarray, axes: np.ndarray, colour: str) -> None:
    """One sample's rows and every sample's axis, in the plane of the true first two components."""
    panel.scatter(X[:, 1], X[:, 0], s=11, color="#57606a", alpha=0.55, linewidths=0, zorder=3)
    ends = np.multiply.outer([-REACH, REACH], axes)
    panel.plot(ends[..., 1], ends[..., 0], color=colour, alpha=0.35, linewidth=1.3)
    panel.set(xlim=(-0.72 * REACH, 0.72 * REACH), ylim=(-REACH - 1, REACH + 1), aspect="equal")
    panel.set(xticks=[], yticks=[])
    panel.spines[:].set_visible(False)


def main() -> None:
    figure = Figure(figsize=(14, 5), dpi=100, layout="constrained")
    figure.get_layout_engine().set(h_pad=0.07)
    rng = np.random.default_rng(0)
    halves = figure.subfigures(1, 2, wspace=0.05)
    for half, (title, law) in zip(halves, laws().items(), strict=True):
        samples = [law.draw(rng, ROWS) - law.mean for _ in range(SAMPLES)]
        half.suptitle(title, fontsize=21, fontweight="bold", color=INK)
        for panel, (name, fit) in zip(half.subplots(1, 3), METHODS.items(), strict=True):
            axes = np.array([fit(X) for X in samples])
            error = np.degrees(np.arccos(np.abs(axes[:, 0]))).mean()
            print(f"{title}, {name}: {error:.1f} degrees")
            colour, weight = (BLUE, "bold") if name == "steadypca" else (ORANGE, "normal")
            fan(panel, samples[0], axes, colour)
            panel.set_title(name, fontsize=19, color=colour, fontweight=weight)
            panel.set_xlabel(f"{error:.0f}° off", fontsize=21, color=colour, fontweight=weight)
    figure.supxlabel(
        f"Lines: the first component in each of {SAMPLES} simulated samples of {ROWS} x {COLUMNS}. "
        "The true one is vertical. Angles: mean error.",
        fontsize=16,
        color=INK,
    )
    path = sys.argv[1] if sys.argv[1:] else "why.png"
    figure.savefig(path)
    # A palette makes the file far smaller.
    Image.open(path).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(path)


if __name__ == "__main__":
    main()
