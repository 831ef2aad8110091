"""How 215 spectra of meat vary: three modes, and their eigenfunctions with error bars.

Usage: python examples/curve_modes.py [FIGURE]

The spectra were recorded on a Tecator Infratec Food and Feed Analyzer; see data/README.md.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from steadypca import RobustFunctionalPCA
from steadypca.plots import LoadingsDisplay, ModesDisplay

spectra = np.loadtxt(Path(__file__).parent / "data/tecator.csv", delimiter=",", skiprows=1)
# A spectrum's overall level holds nearly all of the variance, and would hide its shape.
shapes = spectra - spectra.mean(axis=1, keepdims=True)

pca = RobustFunctionalPCA(3, grid=np.linspace(850, 1050, 100)).fit(shapes)
bars = pca.uncertainty(shapes, block_length=1)  # The rows are separate pieces of meat.
print(bars)

figure, panels = plt.subplots(2, 3, figsize=(13, 6.5), sharex=True, layout="constrained")
for component, (above, below) in enumerate(panels.T):
    ModesDisplay.from_estimator(pca, component=component, ax=above)
    LoadingsDisplay.from_estimator(pca, component=component, uncertainty=bars, ax=below)
    above.set_xlabel("")
    below.set_xlabel("Wavelength (nm)")
figure.savefig(sys.argv[1] if sys.argv[1:] else "curve_modes.png")
