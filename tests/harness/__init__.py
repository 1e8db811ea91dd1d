"""What the end-to-end tests share: the program, real JVMs and a real terminal."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / os.environ.get("JITTOP_BUILD", "default")
JITTOP = str(BUILD / "tui" / "jittop")
THREADS_BUILD = ROOT / "build" / "threads"
# GLib's own allocator would pass memory between threads unseen. Without io_sync=0, any two threads that use one
# descriptor, such as the one that wakes the console, would count as ordered.
THREADS_ENVIRONMENT = {"G_SLICE": "always-malloc", "TSAN_OPTIONS": "io_sync=0"}
FIXTURES = ROOT / "tests" / "fixtures"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "jittop"
MIB = 1 << 20

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="namespaces and other users need root")


def wait_for(condition, what, timeout=60):
    """Returns the condition's first true value. `what` may be a function that describes the last state."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"timed out waiting for {what() if callable(what) else what}", pytrace=True)
        time.sleep(0.03)
    return value


def missing(what):
    """A named skip, but a failure in CI, where everything can be fetched."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def jar(name, version="[0-9]*"):
    found = sorted(CACHE.glob(f"jars/{name}-{version}.jar"))
    return str(found[-1]) if found else missing(f"the jar {name}")


def program(name):
    return shutil.which(name, path=f"{CACHE}/unpacked/usr/bin:{CACHE}/{name}/bin:{os.environ['PATH']}") or missing(name)


def mishaps(**settings):
    """An environment in which jittop runs with workloads/mishaps.c."""
    library = ROOT / "build" / "default" / "tests" / "libmishaps.so"
    return {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0", **settings}


def jittop(*arguments, status=0, **options):
    options.setdefault("timeout", 90)
    result = subprocess.run([JITTOP, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert status is None or result.returncode == status, result.stderr
    return result


def document(*arguments, **options):
    return json.loads(jittop(*arguments, "--format", "json", **options).stdout.splitlines()[-1])


def pane(target, name, *arguments, **options):
    return document("snapshot", target, "--pane", name, *arguments, **options)["targets"][0]["panes"][name]


def rows(target, name, *arguments, **options):
    table = pane(target, name, *arguments, **options)
    assert table["state"] == "ok", table
    return table["rows"]


def refusal(*arguments, status=1, **options):
    """The one message of a command that fails."""
    message = jittop(*arguments, status=status, **options).stderr
    assert message.startswith("jittop: ") and message.count("jittop: ") == 1, message
    return message


class Stream:
    """`jittop snapshot` running on, one target's sample at a time."""

    def __init__(self, *arguments, interval="100ms", seconds=90, wrapper=()):
        command = [JITTOP, "snapshot", *map(str, arguments), "--count", "0", "--interval", interval, "--format", "json"]
        self.process = subprocess.Popen([*wrapper, *command], stdout=subprocess.PIPE, encoding="utf-8")
        self.deadline = time.monotonic() + seconds
        self.last = None

    def __enter__(self):
        next(self)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def __iter__(self):
        return self

    def __next__(self):
        assert time.monotonic() < self.deadline, f"timed out at {self.last}"
        line = self.process.stdout.readline()
        assert line, f"jittop ended after {self.last}"
        self.last = json.loads(line)["targets"][0]
        return self.last

    def until(self, name, condition):
        """The first row of a pane that meets the condition."""
        return next(row for sample in self for row in sample["panes"][name]["rows"] if condition(row))
