"""Save the Wisconsin breast cancer table that scikit-learn ships, as the demo's input.

It has 30 measurements of cell nuclei for each of 569 tumours, many of them strongly skewed.

Usage: python examples/breast_cancer.py FILE
"""

import sys
from pathlib import Path

from sklearn.datasets import load_breast_cancer

path = Path(sys.argv[1])
path.parent.mkdir(parents=True, exist_ok=True)

tumours = load_breast_cancer(as_frame=True)
table = tumours.data.assign(diagnosis=tumours.target_names[tumours.target])
table.to_csv(path, index=False)
