"""Real cgroups with a memory limit, in v1 or v2."""

import contextlib
import os
from pathlib import Path

import pytest

from harness import MIB, wait_for


def make_limited():
    lines = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    v1 = "memory" in lines
    own = Path("/sys/fs/cgroup" + ("/memory" + lines["memory"] if v1 else lines[""]))
    directory = own / f"jittop-test-{os.getpid()}"
    try:
        directory.mkdir(exist_ok=True)
        (directory / ("memory.limit_in_bytes" if v1 else "memory.max")).write_text(str(512 * MIB))
    except OSError as error:
        with contextlib.suppress(OSError):
            directory.rmdir()
        pytest.skip(f"cannot make a cgroup with a memory limit: {error}")
    yield directory
    await_empty(directory)
    directory.rmdir()


def await_empty(cgroup):
    wait_for(lambda: not (cgroup / "cgroup.procs").read_text(), "the cgroup's processes to end")


def inside(cgroup):
    """The start of a command that runs in it."""
    return ["sh", "-c", f'echo $$ > {cgroup}/cgroup.procs && exec "$@"', "sh"]


def kill_over(cgroup, limit):
    """Lowers the limit, with no swap beyond it."""
    for name in ["memory.max", "memory.limit_in_bytes", "memory.memsw.limit_in_bytes", "memory.swap.max"]:
        if (cgroup / name).exists():
            (cgroup / name).write_text("0" if "swap" in name else str(limit))
