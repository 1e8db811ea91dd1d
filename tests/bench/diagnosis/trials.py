"""Lets jittop, with its defaults, watch one fault until it names the cause."""

import itertools
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.diagnosis.faults import Fault
from bench.diagnosis.watching import verdicts_on
from harness.verdicts import findings_of

PATIENCE = 25


class Trial(NamedTuple):
    seconds: float | None  # until the right cause was named, if it ever was
    wrong: str | None  # the first sentence that would have misled
    last: str


def is_right(fault: Fault, sample: dict) -> bool:
    has_rule = any(finding["rule"] in fault.rules for finding in findings_of(sample))
    return has_rule and sample["verdict"] == fault.verdict and re.search(fault.words, sample["summary"]) is not None


def is_wrong(fault: Fault, sample: dict) -> bool:
    """`warming` and `unknown` ask for patience. The other two verdicts send somebody off to act."""
    if fault.verdict == "clear":
        return sample["verdict"] == "at-fault"
    if sample["verdict"] == "at-fault":
        return re.search(fault.words, sample["summary"]) is None
    return sample["verdict"] == "clear"


def await_all_clear(samples: Iterator[dict]) -> None:
    is_clear = any(sample["verdict"] == "clear" for sample in itertools.islice(samples, PATIENCE))
    assert is_clear, "the JVM was not found clear before its fault"


def run_trial(work: Path, fault: Fault, release: int) -> Trial:
    with fault.stage(work, release) as scene:
        began = time.monotonic()
        with verdicts_on(scene.target) as samples:
            if scene.trigger:
                await_all_clear(samples)
                scene.trigger()
                began = time.monotonic() + scene.grace
            wrong = None
            last = "jittop gave no verdict"
            for number, sample in enumerate(samples):
                seconds = max(time.monotonic() - began, 0)
                last = sample["summary"]
                if is_right(fault, sample):
                    return Trial(seconds, wrong, last)
                may_precede_fault = scene.trigger and number == 0
                if is_wrong(fault, sample) and not may_precede_fault and not wrong:
                    wrong = last
                if seconds > PATIENCE:
                    break
            return Trial(None, wrong, last)
