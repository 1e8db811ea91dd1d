"""Runs each cmocka program, as built plainly and under ASan and UBSan."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import ROOT


@pytest.mark.parametrize("build", ["default", "sanitized"])
@pytest.mark.parametrize("name", sorted(source.stem for source in Path(__file__).parent.glob("test_*.c")))
def test_unit(name, build):
    environment = {
        **os.environ,
        "G_SLICE": "always-malloc",
        "G_DEBUG": "fatal-warnings",
        "UBSAN_OPTIONS": "halt_on_error=1",
    }
    result = subprocess.run(
        [ROOT / "build" / build / "tests" / name], capture_output=True, text=True, errors="replace", env=environment
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "PASSED" in result.stderr + result.stdout
