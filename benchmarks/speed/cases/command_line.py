"""The `steadypca` command against the script that it replaces, with start-up included."""

import sys
import sysconfig
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.case import Call, Case, Stage, command
from benchmarks.speed.data import heavy_tailed

STEADYPCA = Path(sysconfig.get_path("scripts"), "steadypca")

SCRIPT = """
import sys, pandas, sklearn.decomposition
tables = [pandas.read_csv(name) for name in sys.argv[1:] if name.endswith(".csv")]
for table in tables:
    pca = sklearn.decomposition.PCA(10).fit(table)
    print(pca.explained_variance_)
"""
SCORES = "pandas.DataFrame(pca.transform(table)).to_csv(sys.argv[-1] + '.scores')"

SMALL, LARGE = (900, 16), (200_000, 50)
"""The large file takes 100 MB."""


def csv_file(shape: tuple[int, int], stage: Stage) -> list[Path]:
    X, path = heavy_tailed(*shape)(stage), stage.folder / "table.csv"
    names = ",".join(f"x{column}" for column in range(X.shape[1]))
    np.savetxt(path, X, fmt="%.7g", delimiter=",", header=names, comments="")
    return [path]


def with_folder(shape: tuple[int, int], stage: Stage) -> list[str | Path]:
    return [*csv_file(shape, stage), "--out", stage.folder / "out"]


def with_model(shape: tuple[int, int], stage: Stage) -> list[str | Path]:
    arguments = with_folder(shape, stage)
    command("fit", STEADYPCA, "fit", "-k", "10").run(arguments)
    return [stage.folder / "out" / "model.npz", *arguments]


def twice(shape: tuple[int, int], stage: Stage) -> list[Path]:
    return csv_file(shape, stage) * 2


def script(title: str, code: str) -> list[Call]:
    return [command(title, sys.executable, "-c", code)]


FITTING = script("pandas.read_csv and PCA(10)", SCRIPT)
SCORING = script("the same, and the scores to_csv", SCRIPT + SCORES)

CASES = [
    Case(
        "steadypca --help",
        lambda stage: [],
        command("steadypca", STEADYPCA, "--help"),
        script("import numpy", "import numpy"),
        target=3,
    ),
    *(
        Case(
            "steadypca {}, {:,} x {:,}".format(title, *shape),
            partial(data, shape),
            command("steadypca", STEADYPCA, *words),
            peers,
            target=1.5 if shape == LARGE and peers is FITTING and data is csv_file else None,
        )
        for title, words, data, peers in [
            ("fit", ["fit"], csv_file, FITTING),
            ("fit --out", ["fit"], with_folder, SCORING),
            ("transform", ["transform"], with_model, SCORING),
            ("compare", ["compare"], twice, FITTING),
        ]
        for shape in (SMALL, LARGE)
    ),
]
