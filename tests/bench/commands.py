"""How long a one-off command takes."""

import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from bench.measuring import ending, report, report_figure
from bench.targets import JDK, jvm
from harness import JITTOP
from harness.java import ARMED, Jvm, tool

ROUNDS = 15
OWN_RUNS_A_ROUND = 3


class Command(NamedTuple):
    words: list
    prints: str  # a pattern for what shows that it did its job


def seconds_of(command: Command) -> float:
    words = list(map(str, command.words))
    start = time.perf_counter()
    result = subprocess.run(words, capture_output=True, encoding="utf-8")
    seconds = time.perf_counter() - start
    assert result.returncode == 0 and re.search(command.prints, result.stdout, re.MULTILINE), result
    return seconds


def compare(what: str, ours: Command, theirs: Command, wanted: int | None) -> None:
    """Medians of runs that take turns, after one of each in which the JVM may start to listen."""
    seconds_of(theirs)
    seconds_of(ours)
    own_times, peer_times = [], []
    for _ in range(ROUNDS):
        peer_times.append(seconds_of(theirs))
        own_times += [seconds_of(ours) for _ in range(OWN_RUNS_A_ROUND)]
    own, peer = statistics.median(own_times), statistics.median(peer_times)
    figures = f"{own * 1e3:.1f} ms against {peer * 1e3:.0f} ms, {peer / own:.1f} times as fast"
    if wanted:
        report(what, figures, peer / own >= wanted)
    else:
        report_figure(what, figures)


def snapshot(target: Jvm, pane: str, prints: str) -> Command:
    return Command([JITTOP, "snapshot", target.pid, "--pane", pane], prints)


def jcmd(target: Jvm, command: str, prints: str) -> Command:
    return Command([tool(JDK, "jcmd"), target.pid, command], prints)


def startup(work: Path) -> None:
    with ending(jvm(work, "Idle"), jvm(work, "Idle", *ARMED)) as [plain, armed]:
        code_cache = jcmd(plain, "Compiler.codecache", "non-nmethods")
        compare(
            "snapshot of codecache beside Compiler.codecache",
            snapshot(plain, "codecache", "non-nmethods"),
            code_cache,
            20,
        )
        compare(
            "snapshot of memstat beside Compiler.memory, armed",
            snapshot(armed, "memstat", r"^memstat.*\nPEAK .*\n.* ok .*::"),
            jcmd(armed, "Compiler.memory", "#nodes"),
            20,
        )
        compare(
            "snapshot of memstat beside Compiler.memory, unarmed, where neither has a row",
            snapshot(plain, "memstat", "^memstat: no compile has grown"),
            jcmd(plain, "Compiler.memory", "(?i)unavailable|disabled"),
            20,
        )
        compare(
            "snapshot of compiles beside Compiler.queue",
            snapshot(plain, "compiles", "^compiles: nothing is being compiled"),
            jcmd(plain, "Compiler.queue", "C2 compile queue"),
            20,
        )
        compare(
            "snapshot of every pane, which looks twice, beside Compiler.codecache",
            Command([JITTOP, "snapshot", plain.pid], r"^threads(?s:.*)^codecache|^codecache(?s:.*)^threads"),
            code_cache,
            None,
        )
        listed = rf"\b{plain.pid}\b.*Idle"
        compare("list beside jps", Command([JITTOP, "list"], listed), Command([tool(JDK, "jps")], listed), 15)
