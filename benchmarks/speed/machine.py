"""The hardware that a run's figures belong to."""

import os
import platform
import re
from pathlib import Path

from threadpoolctl import threadpool_info


def describe() -> str:
    libraries = {
        f"{pool['internal_api']} {pool['version']} "
        f"({pool.get('architecture', 'default')} kernels, {pool['num_threads']} threads)"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return (
        f"{_processor()}, {os.cpu_count()} logical cores, {platform.system()}, "
        f"Python {platform.python_version()}, {', '.join(sorted(libraries))}"
    )


def _processor() -> str:
    """On Linux, `platform.processor` gives only the architecture."""
    info = Path("/proc/cpuinfo")
    model = info.exists() and re.search(r"model name\s*: (.+)", info.read_text())
    return model[1] if model else platform.processor() or platform.machine()
