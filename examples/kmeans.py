"""Does k-means after PCA find the same clusters in another sample?

Each trial deals a table's rows into three parts. PCA and k-means are learnt on each of the first
two, and both label the third. The adjusted Rand index of the two labellings is their agreement.

Usage: python examples/kmeans.py [--trials N] [--figure FILE] [CSV ...]

A CSV table's numeric columns are standardised. Its first text column, if any, holds true classes.
The shipped tables are credited in docs/examples.md.
"""

import warnings
from argparse import ArgumentParser
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from skfolio.datasets import load_sp500_dataset
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

from steadypca import RobustPCA, SetAsideWarning

PART_ROWS = 600
CLUSTERS_WITHOUT_CLASSES = 4

# Each soft cut is centred on the hard cut that it is compared with.
REDUCERS = {
    (str(k), method): reducer
    for k in (2, 4, 8)
    for method, reducer in [
        ("classical", PCA(k, svd_solver="full")),
        ("hard", RobustPCA(k)),
        ("soft", RobustPCA((k // 2, 3 * k // 2))),
    ]
} | {("90%", "classical"): PCA(0.9), ("90%", "auto"): RobustPCA("auto")}


def shipped_tables():
    wine, cancer, digits = load_wine(), load_breast_cancer(), load_digits()
    return {
        "wine": (scale(wine.data), wine.target),
        "breast cancer": (scale(cancer.data), cancer.target),
        "digits": (digits.data, digits.target),
        "meat spectra": (pd.read_csv(Path(__file__).parent / "data/tecator.csv").to_numpy(), None),
        "stock returns": (np.log(load_sp500_dataset()).diff().dropna().to_numpy(), None),
    }


def read_table(path):
    frame = pd.read_csv(path).dropna()
    text = frame.select_dtypes(exclude="number")
    return scale(frame.drop(columns=text.columns)), text.to_numpy()[:, 0] if text.size else None


def trial(X, classes, seed):
    """A line for each reducer. All of them see the same three parts."""
    size = min(len(X) // 3, PART_ROWS)
    *samples, held_out = np.random.default_rng(seed).choice(len(X), (3, size), replace=False)
    clusters = CLUSTERS_WITHOUT_CLASSES if classes is None else len(set(classes))
    for (cut, method), reducer in REDUCERS.items():
        if cut.isdigit() and 3 * int(cut) // 2 > min(size, X.shape[1]):
            continue
        model = make_pipeline(reducer, KMeans(clusters, n_init=10, random_state=seed))
        labels = [clone(model).fit(X[rows]).predict(X[held_out]) for rows in samples]
        line = {"trial": seed, "cut": cut, "method": method}
        line["agreement"] = adjusted_rand_score(*labels)
        # One cluster that holds nearly every row would be stable too, and useless.
        line["largest cluster"] = np.mean([np.bincount(each).max() / size for each in labels])
        if classes is not None:
            line["truth"] = np.mean([adjusted_rand_score(classes[held_out], z) for z in labels])
        yield line


def mean_and_error(values):
    """Over trials, by table, cut and method."""
    return values.groupby(["table", "cut", "method"], sort=False).agg(["mean", "sem"]).dropna()


def draw(gains):
    figure = plt.figure(figsize=(11, 5), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    tables = list(gains["agreement"].index.unique("table"))
    ours = [key for key in REDUCERS if key[1] != "classical"]
    titles = {"agreement": "between disjoint samples", "truth": "with the true classes"}
    colours = {"hard": "#7d8590", "soft": "#0b62c4", "auto": "#d9730d"}
    markers = {"2": "o", "4": "s", "8": "^", "90%": "D"}
    for panel, (measure, title) in zip(panels, titles.items(), strict=True):
        for place, (cut, method) in enumerate(ours):
            gain = gains[measure].reindex([(table, cut, method) for table in tables])
            panel.errorbar(
                gain["mean"],
                np.arange(len(tables)) + (place - 3) / 9,
                xerr=2 * gain["sem"],
                fmt=markers[cut],
                color=colours[method],
                markersize=4.5,
                label='"auto" against 90%' if method == "auto" else f"{method}, k = {cut}",
            )
        panel.axvline(0, color="black", linewidth=0.8)
        panel.set(title=f"Agreement {title}", yticks=range(len(tables)), yticklabels=tables)
        for band in range(0, len(tables), 2):
            panel.axhspan(band - 0.5, band + 0.5, color="0.95", zorder=0)
    panels[0].set_ylim(len(tables) - 0.5, -0.5)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.supxlabel("Adjusted Rand index: steadypca minus classical PCA, ± 2 standard errors")
    return figure


parser = ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("csv", nargs="*", type=Path, help="tables to use instead of the shipped ones")
parser.add_argument("--trials", type=int, default=30)
parser.add_argument("--figure", default="kmeans.png")
arguments = parser.parse_args()
warnings.simplefilter("ignore", SetAsideWarning)  # Hundreds of fits would each name their rows.

tables = {path.stem: read_table(path) for path in arguments.csv} or shipped_tables()
results = pd.DataFrame(
    {"table": name, **line}
    for name, (X, classes) in tables.items()
    for seed in range(arguments.trials)
    for line in trial(X, classes, seed)
)
results = results.set_index(["table", "trial", "cut", "method"])
results = results.reindex(columns=["agreement", "truth", "largest cluster"])

# Differences within a trial are far less noisy than the indices themselves.
classical = results.xs("classical", level="method").reindex(results.index.droplevel("method"))
differences = (results - classical.to_numpy()).drop(index="classical", level="method")
gains = {measure: mean_and_error(differences[measure]) for measure in ("agreement", "truth")}

summary = {measure: mean_and_error(results[measure]) for measure in results}
summary |= {f"gain in {measure}": gain for measure, gain in gains.items()}
print(pd.concat(summary, axis=1).to_string(float_format="%.3f", na_rep=""))

draw(gains).savefig(arguments.figure)
