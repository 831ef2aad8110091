"""From bytes to delimited text. Both guesses are a library's."""

from dataclasses import dataclass
from pathlib import Path

import chardet
import clevercsv

from steadypca.io.table import ReadOptions, TableError

# A table of numbers has too few letters to tell one legacy code page from another: given a free
# choice, chardet reads "Größe" as Chinese. The other code pages need --encoding.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_DELIMITERS = ",;\t| "
# clevercsv takes about 2 ms per 1,000 characters, and minutes on a whole file.
_SNIFFED_BYTES = 16_000


@dataclass(frozen=True)
class Text:
    """A file's content, ready to be split.

    Attributes
    ----------
    content : bytes
        UTF-8, with plain line ends.
    delimiter : str
    path : Path or None
        The file, if it holds this very text and can be read again.
    """

    content: bytes
    delimiter: str
    path: Path | None


def read_text(path: Path, options: ReadOptions) -> Text:
    """Decode a file and find its delimiter."""
    raw = path.read_bytes()
    # Recoding ASCII would change nothing, and take as long as parsing it.
    is_ascii = raw.isascii() and b"\0" not in raw
    content = raw if is_ascii and not options.encoding else _decode(raw, options.encoding).encode()
    is_verbatim = content == raw and path.is_file()
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    delimiter = options.delimiter or _sniff_delimiter(content)
    return Text(content, delimiter, path if is_verbatim else None)


def _decode(raw: bytes, encoding: str | None) -> str:
    # The whole file is examined because its first accent may come on the last line.
    encoding = encoding or chardet.detect(
        raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS
    ).get("encoding")
    if encoding is None:
        raise TableError("this is not a text file. Save the table as CSV or TSV.")
    try:
        text = raw.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise TableError(
            f"cannot read the text as {encoding} ({error}). Name its encoding with --encoding."
        ) from error
    # Fixed-width exports pad with NUL, at which the parsers would cut a cell short.
    return text.removeprefix("\ufeff").replace("\0", "")


def _sniff_delimiter(content: bytes) -> str:
    # Titles, column names and notes are prose, full of commas and spaces: show only rows.
    top = content[:_SNIFFED_BYTES].decode(errors="ignore").split("\n")
    lines = [line for line in top if any(map(str.isdigit, line))] or top
    sample = "\n".join(lines[len(lines) // 3 :])
    dialect = clevercsv.Detector().detect(sample, delimiters=_DELIMITERS)
    if dialect is None:
        raise TableError("cannot tell what separates the cells. Name it with --delimiter.")
    # A single column has no delimiter, so any character that it lacks will do.
    return dialect.delimiter or "\t"
