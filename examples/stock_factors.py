"""Three factors of 20 stocks over rolling four-year windows, with error bars.

Usage: python examples/stock_factors.py [FIGURE]

The prices are skfolio's adjusted daily closes for 1990 to 2022. They are for tests and examples
only, not for investment, trading or commercial use.
"""

import sys
from copy import deepcopy
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import PercentFormatter
from skfolio.datasets import load_sp500_dataset
from sklearn.decomposition import PCA

from steadypca import RobustPCA

WINDOW, STEP = 1000, 125
SECTORS = {
    "technology": ["AAPL", "AMD", "MSFT"],
    "banks, GE": ["BAC", "JPM", "GE"],
    "retail": ["BBY", "HD", "WMT"],
    "staples": ["KO", "PEP", "PG"],
    "health": ["JNJ", "LLY", "MRK", "PFE", "UNH"],
    "energy": ["CVX", "RRC", "XOM"],
}

prices = load_sp500_dataset()[np.concatenate(list(SECTORS.values()))]
returns = np.log(prices).diff().dropna()
windows = [returns[end - WINDOW : end] for end in range(WINDOW, len(returns) + 1, STEP)]

fits = [RobustPCA(3, scale=True).fit(window) for window in windows]
# Volatility clusters. `uncertainty` finds that out, and resamples blocks of days.
bars = [pca.uncertainty(window) for pca, window in zip(fits, windows, strict=True)]

aligned = deepcopy(fits)  # `align_to` changes a model in place.
for earlier, later in pairwise(aligned):
    later.align_to(earlier)

dates = [window.index[-1] for window in windows]
print(f"The window that ends on {dates[-1]:%Y-%m-%d}: {bars[-1]}\n")

classical = [PCA(3).fit(window / window.std()) for window in windows]
loadings = {
    "classical PCA": np.array([pca.components_ for pca in classical]),
    "steadypca": np.array([pca.components_ for pca in fits]),
    "steadypca with align_to": np.array([pca.components_ for pca in aligned]),
}
for name, axes in loadings.items():
    cosines = np.vecdot(axes[1:], axes[:-1])
    turns = np.degrees(np.arccos(np.abs(cosines))).mean(axis=0).round(1)
    print(f"{name}: {np.sum(cosines < 0)} sign flips; mean turns {turns} degrees, signs apart")

figure = plt.figure(figsize=(12, 8), layout="constrained")
above, below = figure.subfigures(2, height_ratios=[1, 2])
shares = above.subplots()
for j, name in enumerate(["largest factor: the market", "second largest"]):
    shares.plot(dates, [pca.explained_variance_ratio_[j] for pca in fits], label=name)
    shares.fill_between(dates, *np.transpose([bar.shares[j] for bar in bars]), alpha=0.2)
shares.set(title="Share of the variance, with 95% bars", ylim=0, xmargin=0)
shares.yaxis.set_major_formatter(PercentFormatter(1))
shares.legend(loc="upper left", frameon=False)

sizes = np.array([len(stocks) for stocks in SECTORS.values()])
panels = below.subplots(2, 2, sharex=True, sharey=True)
for column, name in zip(panels.T, ["classical PCA", "steadypca with align_to"], strict=True):
    for j, panel in enumerate(column, 1):
        mesh = panel.pcolormesh(dates, range(20), loadings[name][:, j].T, cmap="RdBu")
        mesh.set_clim(-0.6, 0.6)
        panel.set_title(f"Factor {j + 1}: {name}")
        panel.set_yticks(sizes.cumsum() - (sizes + 1) / 2, SECTORS)
    column[-1].set_xlabel("End of the window")
below.colorbar(mesh, ax=panels, label="Loading", aspect=40, pad=0.02)
figure.savefig(sys.argv[1] if sys.argv[1:] else "stock_factors.png")
