"""Run whole commands in an empty folder."""

import pytest

from steadypca.cli import main


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    """Takes the words after `steadypca`, and returns the exit status, the output and the errors."""
    monkeypatch.chdir(tmp_path)
    return lambda words: (main(words.split()), *capsys.readouterr())
