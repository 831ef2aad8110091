"""``steadypca compare`` from end to end."""

import json

import numpy as np
import pandas as pd
import pytest
from support import assert_close, largest_angle, planted, shared_path

from steadypca import RobustKernelPCA, RobustPCA

COLUMNS = [f"nm{400 + 10 * j}" for j in range(6)]
FIRST, SECOND = (pd.DataFrame(planted(200, seed=seed), columns=COLUMNS) for seed in (0, 1))


@pytest.fixture
def compare(command):
    FIRST.to_csv("a.csv", index=False)
    SECOND.iloc[:, ::-1].assign(site="x").to_csv("b.csv", index=False)

    def compare(words):
        status, out, err = command(f"compare {words} --json")
        assert (status, err) == (0, "")
        return json.loads(out)

    return compare


def test_noise_explains_two_samples_of_one_law_whatever_their_column_order(compare):
    result = compare("a.csv b.csv -k 2")
    angle = largest_angle(*(RobustPCA(2).fit(rows).components_ for rows in (FIRST, SECOND)))
    assert result["angles"][-1] == pytest.approx(angle)
    assert (result["explained"], result["resampled"], result["judged"]) == (True, True, 2)
    assert result["ignored_columns"] == ["site"]


def test_noise_does_not_explain_two_laws(compare, command):
    SECOND.set_axis(COLUMNS[::-1], axis="columns").assign(site="x").to_csv("b.csv", index=False)
    status, out, _ = command("compare a.csv b.csv -k 2")
    assert status == 0
    assert "Sampling noise does not explain" in out
    assert 'Columns left out: "site"' in out


@pytest.mark.parametrize("options", ["--scale", "--curves", "--kernel rbf --gamma 0.01"])
def test_a_saved_model_stands_for_its_table(options, compare, command):
    SECOND.to_csv("b.csv", index=False)
    for name in "ab":
        assert command(f"fit {name}.csv -k 2 --no-outliers --out {name} {options}")[0] == 0
    expected = compare(f"a.csv b.csv -k 2 {options}")
    pairs = ["a/model.npz b.csv", "b.csv a/model.npz", "a/model.npz b/model.npz"]
    for pair in pairs[: 2 if "kernel" in options else 3]:
        result = compare(pair)
        assert_close(result["angles"], expected["angles"], 1e-6)
        assert_close(result["limits"], expected["limits"], 1e-6)


def test_a_model_from_python_needs_no_suffix_names_or_bars(compare):
    RobustPCA(2).fit(FIRST.to_numpy()).save("bare")
    result = compare("bare a.csv")
    assert max(result["angles"]) < 1e-4
    assert not result["resampled"]


def test_models_of_different_things_get_a_warning(compare, command):
    RobustPCA(2).fit(FIRST).save("a.npz")
    RobustPCA(2, scale=True).fit(FIRST).save("b.npz")
    assert "different settings of scale" in command("compare a.npz b.npz")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.csv short.csv", 'short.csv: the fit to a.csv needs the missing column "nm420"'),
        ("short.csv a.npz", 'short.csv: the model needs the missing column "nm420"'),
        ("a.npz few.csv", "few.csv: the fit needs 3 rows, and it has 2"),
        ("a.npz b.csv -k 3", "a.npz is fitted already"),
        ("a.csv b.csv -k 9", "a.csv: -k 9 asks for 9 components"),
        ("a.npz kernel.npz", "cannot be matched"),
        ("kernel.npz kernel.npz", "Give one as its table"),
        ("- -", "Only one of the two tables"),
    ],
)
def test_a_mistake_gets_a_message(words, message, compare, command):
    SECOND.drop(columns="nm420").to_csv("short.csv", index=False)
    SECOND[:2].to_csv("few.csv", index=False)
    RobustPCA(2).fit(FIRST).save("a.npz")
    RobustKernelPCA(2).fit(FIRST[:30]).save("kernel.npz")
    status, out, err = command(f"compare {words}")
    assert (status, out) == (1, "")
    assert message in err


def test_noise_explains_random_halves_of_stock_returns(compare):
    returns = pd.read_csv(shared_path("sp500_20_returns"))
    order = np.random.default_rng(0).permutation(len(returns))
    for name, rows in zip("ab", np.array_split(order, 2), strict=True):
        returns.iloc[rows].to_csv(f"{name}.csv", index=False)
    result = compare("a.csv b.csv -k 3")
    assert result["explained"]
    assert result["limits"][0] < 30  # Not merely because the bars say nothing.
