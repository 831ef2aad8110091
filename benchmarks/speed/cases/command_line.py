"""The `steadypca` command against the script that it replaces, with start-up included."""

import sys
import sysconfig
from pathlib import Path

import numpy as np

from benchmarks.speed.case import Case, Stage, command
from benchmarks.speed.data import heavy_tailed

STEADYPCA = Path(sysconfig.get_path("scripts"), "steadypca")

SCRIPT = """
import sys, pandas, sklearn.decomposition
print(sklearn.decomposition.PCA(10).fit(pandas.read_csv(sys.argv[1])).explained_variance_)
"""


def csv_file(stage: Stage) -> list[Path]:
    X, path = heavy_tailed(200_000, 50)(stage), stage.folder / "table.csv"
    names = ",".join(f"x{column}" for column in range(X.shape[1]))
    np.savetxt(path, X, fmt="%.7g", delimiter=",", header=names, comments="")
    return [path]


CASES = [
    Case(
        "steadypca --help",
        lambda stage: [],
        command("steadypca", STEADYPCA, "--help"),
        [command("import numpy", sys.executable, "-c", "import numpy")],
        target=3,
    ),
    Case(
        "steadypca fit, CSV of 200,000 x 50",
        csv_file,
        command("steadypca", STEADYPCA, "fit", "-k", "10"),
        [command("pandas.read_csv and PCA(10)", sys.executable, "-c", SCRIPT, needs=["pandas"])],
        target=1.5,
    ),
]
