"""Files from every version of the format still open, and give what they gave then."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import assert_close

from steadypca import load
from steadypca.estimators.saving.files import VERSION
from steadypca.estimators.saving.models import ANY_MODEL

FOLDER = Path(__file__).parents[1] / "fixtures" / "models"


@pytest.mark.parametrize("version", range(1, VERSION + 1))
@pytest.mark.parametrize("kind", ANY_MODEL.types, ids=lambda kind: kind.name)
def test_an_old_file_gives_its_old_results(kind, version):
    path = FOLDER / f"v{version}" / f"{kind.name}.npz"
    model = load(path)
    assert type(model) is kind.cls
    with np.load(path.with_suffix(".expected.npz")) as file:
        expected = dict(file)
    rows = expected.pop("rows")
    if hasattr(model, "feature_names_in_"):
        rows = pd.DataFrame(rows, columns=model.feature_names_in_)
    for method, result in expected.items():
        X = expected["transform"] if method == "inverse_transform" else rows
        assert_close(getattr(model, method)(X), result)
