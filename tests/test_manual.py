"""The manual's code runs, its links lead somewhere, and it names everything that is public."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import steadypca

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# A block that needs a cluster or a GPU says so in a comment on the line before it.
CODE = re.compile(r"(<!-- needs [^>]*-->\n)?```python\n(.*?)```", re.DOTALL)
RUNNABLE = {
    page: code
    for page in PAGES
    if (code := [block for needs, block in CODE.findall(page.read_text("utf-8")) if not needs])
}


@pytest.mark.filterwarnings("ignore::steadypca.SetAsideWarning")
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_code_of_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples" / "data", "examples/data")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 12))).add_prefix("x")
    table.to_excel("survey.xlsx", index=False)
    table.to_parquet("large.parquet")
    names = {}
    for block in RUNNABLE[page]:
        exec(compile(block, page.name, "exec"), names)
    assert any(getattr(value, "__module__", "").startswith("steadypca") for value in names.values())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_names_every_public_class_method_and_parameter():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    names = set(steadypca.__all__)
    for public in (getattr(steadypca, name) for name in steadypca.__all__):
        if hasattr(public, "get_params"):
            own = [kind for kind in public.__mro__ if kind.__module__.startswith("steadypca")]
            names |= {
                name for kind in own for name in vars(kind) if not name.startswith(("_", "set_"))
            }
            names |= set(public().get_params())
    assert sorted(name for name in names if not re.search(rf"\b{name}\b", text)) == []
