import pytest

from steadypca.io import ReadOptions, read_table


@pytest.fixture
def read(tmp_path):
    """Save some text or bytes as a file, and read it with the given options."""

    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read
