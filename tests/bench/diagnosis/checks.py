"""Checks one healthy program again and again, from its start, and watches every verdict beside that."""

import json
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.diagnosis.healthy import Launch
from bench.diagnosis.watching import verdicts_on
from harness import jittop, wait_for

CHECKS_A_RUN = 5


class Run(NamedTuple):
    checks: list[dict]  # what each `jittop check` said of the target
    samples: list[dict]  # of one watch of the whole run


def is_alarm(target: dict) -> bool:
    return target["verdict"] == "at-fault" or bool(target["alerts"])


def check(target: str) -> dict:
    result = jittop("check", target, "--format", "json", status=None)
    assert result.returncode in (0, 3), result.stderr
    [checked] = json.loads(result.stdout)["targets"]
    assert checked["state"] == "live", checked
    return checked


def keep_all(samples: Iterator[dict], kept: list[dict]) -> None:
    try:
        for sample in samples:
            kept.append(sample)
    except ValueError:  # the watch has been ended, perhaps within a line
        return


def check_from_the_start(work: Path, launch: Launch, release: int) -> Run:
    with launch(work, release) as program:
        target = f"pid:{program.pid}"
        wait_for(lambda: list(Path("/tmp").glob(f"hsperfdata_*/{program.pid}")), "the JVM to start")
        samples: list[dict] = []
        with verdicts_on(target) as verdicts:
            threading.Thread(target=keep_all, args=(verdicts, samples), daemon=True).start()
            checks = [check(target) for _ in range(CHECKS_A_RUN)]
        assert program.has_worked(), "the program did no work"
        assert samples, "the watch saw nothing"
        return Run(checks, samples)
