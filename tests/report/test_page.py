"""The page stands alone, opens with the findings, and keeps the user's text as text."""

import re
import subprocess
import sys
import warnings
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from steadypca import RobustFunctionalPCA, RobustKernelPCA, RobustPCA, SetAsideWarning
from steadypca.report import figures
from steadypca.report.analysis import analyse
from steadypca.report.explaining import of_columns
from steadypca.report.findings import Source, collect_findings
from steadypca.report.page import write_report
from steadypca.report.wording import name_rows

NAMES = ["<script>x</script>", r"$\frac{$", "_hidden", "温度", "a\u202eb\x1b\uffff", '" id="x']


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source = path.read_text(encoding="utf-8")
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(self.source)
        self.text = " ".join("".join(text for _, text in self.texts).split())
        self.opening = self.text.partition("How many patterns")[0]
        self.drawn = {text for tag, text in self.texts if tag == "text"}

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        if self.lasttag != "style":
            self.texts.append((self.lasttag, text))

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]


def make(folder, model, X, names=None, varimax=False, **options):
    frame = pd.DataFrame(X, columns=names or [f"c{j}" for j in range(X.shape[1])])
    source = Source(
        "<b>.csv", list(frame), np.arange(1, len(X) + 1), lambda rows: [f"<i>${r}$" for r in rows]
    )
    with warnings.catch_warnings(action="ignore", category=SetAsideWarning):
        analysis = analyse(model, frame, **options)
    findings, path = collect_findings(analysis, source), folder / "report.html"
    with warnings.catch_warnings(action="error"):
        write_report(path, analysis, findings, source, model.varimax() if varimax else None)
    return Page(path)


def gaussian(rows, deviations):
    return np.random.default_rng(0).normal(size=(rows, len(deviations))) * deviations


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    X = gaussian(1500, [9, 5, 1, 1, 1, 1])
    X[4, 2], X[9, 3] = 1e9, 12
    return make(tmp_path_factory.mktemp("page"), RobustPCA(), X, NAMES, varimax=True)


def test_the_findings_come_before_any_plot(page):
    for finding in [
        "2 patterns explain 96% of the variation",
        "too strong to be chance",
        "Almost entirely <script>x</script>.",
        "PC1-PC2 are firm",
        "Set aside as errors: 1 row",
        "Row 10 (<i>$9$)",
        "most of all in 温度",
        "Check the rows that were set aside",
    ]:
        assert finding in page.opening
    assert page.source.index("What to do next") < page.source.index("<svg")


def test_the_page_needs_nothing_beside_it(page):
    assert "image" in page.tags
    links = page.values("href", "src", "xlink:href") + re.findall(r"url\((.*?)\)", page.source)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert {link for link in links if not link.startswith("data:")} <= {f"#{id}" for id in ids}
    assert page.tags.count("style") == 1
    assert "http:" not in page.source


def test_names_and_ids_stay_text(page):
    assert "script" not in page.tags
    assert "x" not in page.values("id")
    assert page.text.count("<b>.csv") == 2
    assert not set("\u202e\x1b\uffff") & set(page.source)
    assert {*NAMES[:4], NAMES[5], "<i>$4$", "<i>$9$"} <= page.drawn


def test_noise_is_not_sold_as_a_pattern(tmp_path):
    X = gaussian(300, [1] * 6)
    page = make(tmp_path, RobustPCA(), X, bars=False, outliers=False)
    assert "No pattern stands out from the noise" in page.opening
    assert "cannot say" in page.opening
    assert page.tags.count("svg") == 4


def test_a_group_is_named_and_a_chosen_count_is_tested_against_chance(tmp_path):
    X = gaussian(100, [1] * 4)
    X[:15] += 30
    page = make(tmp_path, RobustKernelPCA(2, kernel="linear"), X, bars=False, outliers=False)
    assert "sets a group of 15 rows apart" in page.opening
    assert "only the first is too strong to be chance" in page.opening
    assert "loadings" not in page.text


def test_curves_are_described_on_their_grid(tmp_path):
    grid = np.arange(24.0)
    X = gaussian(80, [5]) * np.exp(-((grid - 8) ** 2) / 9) + gaussian(80, [0.1] * 24)
    page = make(tmp_path, RobustFunctionalPCA(1, grid=grid), X, outliers=False)
    assert "most of all near 8 on the grid" in page.opening
    assert "+2 deviations" in page.drawn


def test_a_long_table_is_sampled_but_keeps_its_odd_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "MOST_ROWS", 100)
    X = gaussian(2000, [9, 1, 1, 1])
    X[1234, 2] = 30
    page = make(tmp_path, RobustPCA(1), X, bars=False)
    assert 100 < int(re.search(r"(\d+) of the 2,000 rows are drawn", page.text)[1]) < 140
    assert "<i>$1234$" in page.drawn


@pytest.mark.parametrize(
    ("loadings", "words"),
    [
        ([0.1, -1, 0.1], "Almost entirely b."),
        ([-1, -0.9, 0.1], "Mostly a and b, rising and falling together."),
        ([0.9, 0.1, -1], "Mostly c against a:"),
        (np.linspace(1, 0.8, 20), "Many columns rising and falling together, led by a, b and c."),
        (np.linspace(1, -0.9, 26), "those led by a, b and c against those led by z, y and x."),
    ],
)
def test_a_pattern_is_told_by_its_columns_whatever_its_sign(loadings, words):
    for sign in (1, -1):
        assert words in of_columns(sign * np.array(loadings), list("abcdefghijklmnopqrstuvwxyz"))


def test_rows_that_are_not_listed_are_counted():
    assert name_rows([1, 2, 5, 7, 8, 9], runs=2) == "rows 1-2, 5 and 3 more"


def test_the_command_writes_the_page_without_pyplot_and_only_then_imports_matplotlib(tmp_path):
    pd.DataFrame(gaussian(50, [5, 1, 1]), columns=list("abc")).to_csv(
        tmp_path / "t.csv", index=False
    )
    script = """
import sys
from steadypca.cli import main
main(["fit", "t.csv", "--no-outliers"])
assert not {"matplotlib", "jinja2"} & set(sys.modules)
main(["fit", "t.csv", "--no-outliers", "--out", "out"])
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    assert "1 pattern explains" in Page(tmp_path / "out" / "report.html").opening
