"""Runs a benchmark that looks at the whole host on what seems a host of its own."""

import os
import resource
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from harness import CACHE, ROOT


def isolated(benchmark: Callable[..., None], work: Path, *counts: int) -> None:
    """Calls it in a pid namespace with an empty /tmp and /dev/shm. Whatever it has started ends with it."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *as_root, "--pid", "--fork", "--kill-child", "--mount-proc"]
    call = [benchmark.__module__, benchmark.__name__, str(work), *map(str, counts)]
    subprocess.run([*unshare, sys.executable, "-m", __name__, *call], check=True)


def hide_temporary_files(kept: list[Path]) -> None:
    held = {path: os.open(path, os.O_PATH) for path in kept if path.exists()}
    for folder in ("/tmp", "/dev/shm"):
        subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    for path, descriptor in held.items():
        if not path.exists():
            path.mkdir(parents=True)
            subprocess.run(["mount", "--no-canonicalize", "--bind", f"/proc/1/fd/{descriptor}", path], check=True)


def main(module: str, name: str, work: str, *counts: str) -> None:
    assert os.getpid() == 1, "this must run in a pid namespace of its own"
    hide_temporary_files([ROOT, CACHE, Path(work)])
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    getattr(import_module(module), name)(Path(work), *map(int, counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
