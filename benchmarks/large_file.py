"""Time and peak memory of a fit to a large Parquet file, beside IncrementalPCA on the same file.

Each fit runs in a process of its own. The files and the fit's temporary copy go to TMPDIR, which
needs room for twice the size asked for.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.decomposition import IncrementalPCA

from steadypca import RobustPCA, SetAsideWarning
from steadypca.io import store_table

COLUMNS, COMPONENTS = 100, 10
GROUP_ROWS = 100_000
BATCH_ROWS = 10_000
"""Rows for each step of IncrementalPCA. It is faster with these than with its default of 500."""


def write(path: Path, rows: int, group_rows: int) -> None:
    """Student-t rows with 4 degrees of freedom: ten factors of falling size, over noise."""
    rng = np.random.default_rng(0)
    loadings = np.geomspace(2, 0.5, COMPONENTS) * rng.normal(size=(COLUMNS, COMPONENTS))
    schema = pa.schema([(f"x{j}", pa.float64()) for j in range(COLUMNS)])
    with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for start in range(0, rows, group_rows):
            size = min(group_rows, rows - start)
            factors = rng.standard_normal((COMPONENTS, size))
            loudness = np.sqrt(4 / rng.chisquare(4, size))
            columns = [(row @ factors + rng.standard_normal(size)) * loudness for row in loadings]
            writer.write_table(pa.table(columns, schema=schema), size)
    with path.open("r+b") as file:  # Or the first fit would share the disk with this write.
        os.fsync(file.fileno())


def ours(path: Path) -> None:
    warnings.simplefilter("ignore", SetAsideWarning)
    with store_table(path) as table:
        RobustPCA(COMPONENTS).fit(table.numbers)


def incremental(path: Path) -> None:
    pca = IncrementalPCA(COMPONENTS, copy=False)
    with pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
        for batch in file.iter_batches(BATCH_ROWS):
            if len(batch) >= COMPONENTS:
                pca.partial_fit(np.array([column.to_numpy() for column in batch.columns]).T)


def measured(fit, path: Path) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    start = time.perf_counter()
    fit(path)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return time.perf_counter() - start, peak / 1e6


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=8, help="of numbers (default: 8)")
    rows = int(parser.parse_args().gigabytes * 1e9 / (8 * COLUMNS))
    files = {
        "a tenth of the rows": (rows // 10, GROUP_ROWS),
        "all rows": (rows, GROUP_ROWS),
        "all rows, in 4 row groups": (rows, -(-rows // 4)),
    }
    print("| File | GB | Ours, s | Peak MB | IncrementalPCA, s | Peak MB | Speed-up |")
    print("| --- " * 7 + "|")
    seconds = []
    for name, shape in files.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.parquet"
            apart(write, path, *shape)
            size = path.stat().st_size / 1e9
            mine, peer = (apart(partial(measured, fit), path) for fit in (ours, incremental))
        seconds.append(mine[0])
        print(
            f"| {name} | {size:.2f} | {mine[0]:.2f} | {mine[1]:.0f} | {peer[0]:.2f} "
            f"| {peer[1]:.0f} | {peer[0] / mine[0]:.1f} |",
            flush=True,
        )
    print(f"\nTen times the rows took {seconds[1] / seconds[0]:.1f} times as long.")
    print("Targets: under 1000 MB, a speed-up of 2, and at most 11 times as long.")


if __name__ == "__main__":
    main()
