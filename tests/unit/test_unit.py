"""Runs each cmocka program, as built plainly and under ASan and UBSan, and those with threads under ThreadSanitizer."""

import itertools
import os
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, THREADS_ENVIRONMENT

NAMES = sorted(source.stem for source in Path(__file__).parent.glob("test_*.c"))
# `./dev test` builds these in build/threads.
THREADED = ["test_fleet", "test_guard_events", "test_hub", "test_probe", "test_survey", "test_undo", "test_watch"]


@pytest.mark.parametrize(
    ("name", "build"), [*itertools.product(NAMES, ["default", "sanitized"]), *itertools.product(THREADED, ["threads"])]
)
def test_unit(name, build):
    environment = {
        **os.environ,
        **THREADS_ENVIRONMENT,
        "G_SLICE": "always-malloc",
        "G_DEBUG": "fatal-warnings",
        "UBSAN_OPTIONS": "halt_on_error=1",
    }
    # Sanitizers cannot cope with the address randomisation of newer kernels.
    result = subprocess.run(
        ["setarch", "-R", ROOT / "build" / build / "tests" / name],
        capture_output=True,
        text=True,
        errors="replace",
        env=environment,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "PASSED" in result.stderr + result.stdout
