"""The cost of the probe's calls."""

import subprocess
from pathlib import Path

from harness import BUILD


def probe(work: Path) -> None:
    subprocess.run([BUILD / "tests" / "bench_probe"], check=True)
