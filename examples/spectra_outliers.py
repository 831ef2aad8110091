"""Find the bad spectra in the record of a fermentation.

Usage: python examples/spectra_outliers.py [FIGURE]

The 1,629 infrared spectra were measured on-line, and ship with chemotools (MIT licence). They come
from Cabaneros Lopez, Udugama, Thomsen, Roslander, Junicke, Mauricio Iglesias and Gernaey.
"""

import sys

import matplotlib.pyplot as plt
from chemotools.datasets import load_fermentation_test

from steadypca import PCAOutlierDetector
from steadypca.plots import OutlierMapDisplay

BLUE, RED = "#0072B2", "#D55E00"

spectra, _ = load_fermentation_test()
spectra = spectra.loc[:, 950:1550]  # Lower wavenumbers hold huge noise.

detector = PCAOutlierDetector(3).fit(spectra)
flagged = detector.predict(spectra) == -1
print(f"{flagged.sum()} of {len(spectra)} spectra are outliers: {spectra.index[flagged].tolist()}")

figure, (curves, outlier_map, record) = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
regular = curves.plot(spectra[~flagged][::10].T, color=BLUE, linewidth=0.4, alpha=0.4)
outliers = curves.plot(spectra[flagged].T, color=RED, linewidth=0.6)
curves.legend([regular[0], outliers[0]], ["Regular, every tenth", "Outliers"], frameon=False)
curves.set(xlabel="Wavenumber (1/cm)", xmargin=0)

OutlierMapDisplay.from_estimator(detector, spectra, n_labels=4, ax=outlier_map)

multiples = -detector.score_samples(spectra)
for rows, colour in [(~flagged, BLUE), (flagged, RED)]:
    record.semilogy(spectra.index[rows], multiples[rows], ".", color=colour, markersize=4)
record.axhline(1, color="black", linestyle="--", linewidth=0.8)
record.set(xlabel="Row, in the order of the run", ylabel="Larger distance over its limit")
record.yaxis.set_major_formatter("{x:g}")
for panel in (curves, record):
    panel.spines[["top", "right"]].set_visible(False)
figure.savefig(sys.argv[1] if sys.argv[1:] else "spectra_outliers.png")
