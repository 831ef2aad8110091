"""Whole commands on tables that combine several kinds of trouble."""

from pathlib import Path

import pandas as pd
from support import planted


def test_a_row_beyond_a_kernels_reach_is_off_the_scale_even_beside_missing_cells(command):
    X = planted(100)
    X[::9, 1], X[7, 2] = float("nan"), -9999
    pd.DataFrame(X, columns=[*"abcdef"]).to_csv("gaps.csv", index=False)
    status, output, errors = command("fit gaps.csv -k 2 --kernel rbf --no-bars --out .")
    assert (status, errors) == (0, "")
    assert "row 8: off the scale" in output
    assert "Row 8 is off the scale" in Path("report.html").read_text(encoding="utf-8")
