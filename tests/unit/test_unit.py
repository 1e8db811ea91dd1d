"""Runs each cmocka program, as built plainly and under ASan and UBSan, and those with threads under ThreadSanitizer.

With --full, each also runs on arm64, under qemu-user.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, THREADS_ENVIRONMENT, arm64

NAMES = sorted(source.stem for source in Path(__file__).parent.glob("test_*.c"))
# `./dev test` builds these in build/threads.
THREADED = ["test_fleet", "test_guard_events", "test_hub", "test_probe", "test_survey", "test_undo", "test_watch"]


def in_build(build, names, marks=()):
    return [pytest.param(name, build, marks=marks) for name in names]


@pytest.mark.parametrize(
    ("name", "build"),
    [
        *in_build("default", NAMES),
        *in_build("sanitized", NAMES, pytest.mark.unhurried),
        *in_build("threads", THREADED, pytest.mark.unhurried),
    ],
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


# The cases that skip themselves there, each with its program and the reason.
BEYOND_QEMU_USER = {
    "a_script_without_a_first_line_is_explained": (
        "test_guard_events",
        "qemu-user turns vfork into fork, so posix_spawn cannot tell why an exec failed",
    ),
}


def run_on_arm64(name, *options):
    command = [*arm64.emulator(*options), arm64.built(f"tests/{name}")]
    environment = {**os.environ, "G_DEBUG": "fatal-warnings", "UNDER_QEMU_USER": "1"}
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment)
    output = result.stdout + result.stderr
    assert result.returncode == 0, output
    assert "PASSED" in output, output
    assert set(re.findall(r"SKIPPED \] (\w+)$", output, re.M)) == {
        case for case, (program, _) in BEYOND_QEMU_USER.items() if program == name
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_unit_on_arm64(name):
    run_on_arm64(name)


@pytest.mark.slow
@pytest.mark.parametrize("case", BEYOND_QEMU_USER)
def test_unit_beyond_qemu_user(case):
    """Puts the case among the skips of the summary."""
    pytest.skip(f"{case} on arm64: {BEYOND_QEMU_USER[case][1]}")


@pytest.mark.slow
@pytest.mark.parametrize("page_size", [16 << 10, 64 << 10])
@pytest.mark.parametrize("name", ["test_areas", "test_growth", "test_jvm_memory", "test_probe", "test_sources"])
def test_unit_on_arm64_with_large_pages(name, page_size):
    run_on_arm64(name, "-p", str(page_size))
