"""How often a stop crashes a JVM: C2's compiles of three programs are stopped at random moments."""

import itertools
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

from bench.measuring import ending, report
from harness import BUILD
from harness.java import Jvm, scala

STOPS = {17: 20000, 21: 20000, 22: 7200, 23: 7200, 24: 7200, 25: 20000}
PROGRAMS = ["JavacLoop", "ScalacLoop", "Loops"]
# A stop ends its compile, so only long waits between stops reach the late phases of large ones.
MEAN_WAITS_MS = [4, 12, 36]
STOPS_A_JVM = 1200
# With these the program waits for each compile, and asks for it early, so C2 is seldom idle.
EAGER = ["-Xbatch", "-XX:CompileThresholdScaling=0.05", "-XX:-TieredCompilation", "-XX:+UseSerialGC", "-Xmx1g"]


def stop_in_one_jvm(release: int, program: str, wait_ms: int, most: int, work: Path) -> Counter:
    log = work / f"{time.monotonic_ns()}.log"
    flags = [*EAGER, f"-XX:ErrorFile={log}.crash", "-XX:-DumpReplayDataOnError", "-XX:-CreateCoredumpOnCrash"]
    with ending(Jvm(release, work, log, program, *flags, arguments=[10**6], jars=scala(), cwd=work)) as [target]:
        command = [BUILD / "tests" / "bench_stops", str(target.pid), str(wait_ms), str(most)]
        heeded, overtaken = map(int, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split())
        has_failed = not target.alive() or re.search("fatal error|Exception", target.output())
    if has_failed:
        place = re.search(r"Problematic frame:\n# (.*)", target.output())
        print(f"        JDK {release} failed in {program}: {place[1] if place else target.output()[-300:]}", flush=True)
    return Counter({program: heeded, "heeded": heeded, "overtaken": overtaken, "crashes": int(bool(has_failed))})


def stop_at_random(release: int, stops: int, work: Path) -> Counter:
    """Counts the stops that were heeded, in all and in each program, those that came too late, and the crashes."""
    counts = Counter()
    for wait_ms, program in itertools.cycle(itertools.product(MEAN_WAITS_MS, PROGRAMS)):
        left = stops - counts["heeded"]
        if left <= 0:
            break
        share = STOPS_A_JVM * MEAN_WAITS_MS[0] // wait_ms if wait_ms > MEAN_WAITS_MS[1] else STOPS_A_JVM
        counts += stop_in_one_jvm(release, program, wait_ms, min(left, share), work)
    return counts


def stops(work: Path) -> None:
    for release, count in STOPS.items():
        counts = stop_at_random(release, count, work)
        figures = f"{counts['crashes']} in {counts['heeded']}; {counts['overtaken']} more compiles finished first"
        report(f"crashes of JDK {release} after a stop", figures, counts["crashes"] == 0)
