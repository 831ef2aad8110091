"""Files that are whole or absent."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_files(paths: Iterable[Path]) -> Iterator[dict[Path, Path]]:
    """Yield a draft to write for each path. No path changes unless the block runs to its end."""
    # The suffix stays last, since numpy would add its own to any other.
    drafts = {path: path.with_name(f".{os.getpid()}.part.{path.name}") for path in paths}
    new_folders = {folder for path in drafts for folder in path.parents if not folder.exists()}
    try:
        for path in drafts:
            path.parent.mkdir(parents=True, exist_ok=True)
        yield drafts
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):  # It holds the results, or someone else's files.
                folder.rmdir()
