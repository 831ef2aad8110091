"""The ``steadypca`` command.

Nothing here imports numpy, pandas or scikit-learn until there is work to do, so that help and
usage errors appear at once.
"""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from steadypca.cli.arguments import build_parser
from steadypca.cli.terminal import complain, in_options

__all__ = ["main", "program"]

# The shell's conventions: 128 plus the number of the signal.
_SIGNALLED = 128
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def program() -> int:
    """`main`, for a process that does nothing else."""
    # The libraries' objects live to the end. Collecting among them takes a fifth of a short run.
    gc.set_threshold(200_000)
    # Arrow's own allocator commits pages ahead of need, which slows reading by a quarter.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    arguments = build_parser().parse_args(argv)
    # Unwind on kill as on Ctrl-C, so that unfinished files are removed.
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNALLED + number))
    try:
        command = import_module(f"{__name__}.{arguments.command}")

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain(
                "warning", in_options(str(message))
            )
            command.run(arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Keep Python's last flush from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        complain("error", f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except (ValueError, MemoryError) as error:
        complain("error", in_options(str(error)) or "out of memory")
        return 1
    finally:
        signal.signal(signal.SIGTERM, handler)
    return 0
