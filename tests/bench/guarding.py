"""What the guard costs, how soon it acts, and how long a stop holds a thread."""

import contextlib
import itertools
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measuring import cpu_of, ending, report, rss_of
from harness import BUILD, JITTOP, MIB, mishaps
from harness.guarding import guard_beside
from harness.java import ARMED, Jvm, Program, tool

JDK = 25
LEVEL = 64 * MIB
RUNS = 10
HOLD = re.compile(r"HELD (\d+) us UNTIL (\d+)")


def new_log(work: Path) -> Path:
    return work / f"{time.monotonic_ns()}.log"


def measure_cost(work: Path) -> None:
    seconds = 60
    with ending(Jvm(JDK, work, new_log(work), "Idle", wrapper=[JITTOP, "guard", "--"])) as [target]:
        by_pid = Program([JITTOP, "guard", target], new_log(work), ready="guarding")
        peer = Program([tool(JDK, "jstat"), "-compiler", target.pid, 1000], new_log(work), ready="Compiled")
        with ending(by_pid, peer):
            time.sleep(12)
            pids = {"guard PID": by_pid.pid, "guard -- java": guard_beside(target.pid), "jstat": peer.pid}
            before = {name: cpu_of(pid) for name, pid in pids.items()}
            time.sleep(seconds)
            cpu = {name: (cpu_of(pid) - before[name]) / seconds for name, pid in pids.items()}
            rss = {name: rss_of(pid) / MIB for name, pid in pids.items()}
    for name in ["guard PID", "guard -- java"]:
        report(f"{name}, CPU", f"{cpu[name]:.3%} against jstat's {cpu['jstat']:.3%}", cpu[name] < 0.001)
        report(f"{name}, RSS", f"{rss[name]:.1f}M against jstat's {rss['jstat']:.0f}M", rss[name] < 8)


@contextlib.contextmanager
def spinning(count: int, work: Path) -> Iterator[None]:
    with ending(*(Program(["sh", "-c", "while :; do :; done"], new_log(work), ready=None) for _ in range(count))):
        yield


@contextlib.contextmanager
def real_time() -> Iterator[None]:
    """So that the reference is not what the load delays."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    yield
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def await_level(target: Jvm) -> float:
    """Lets Hog run. Returns the last moment at which the JVM had grown by less than the level since C2 began on it."""
    process = Path(f"/proc/{target.pid}")
    tasks = [task for task in (process / "task").iterdir() if (task / "comm").read_text().startswith("C2")]
    page = os.sysconf("SC_PAGESIZE")

    def touched_by_c2() -> int:
        return page * sum(int((task / "stat").read_text().rsplit(")", 1)[1].split()[7]) for task in tasks)

    def anonymous() -> int:
        _, resident, from_files, *_ = map(int, (process / "statm").read_text().split())
        return page * (resident - from_files)

    idle, before, below = touched_by_c2(), anonymous(), time.monotonic()
    target.send()
    with real_time():
        while touched_by_c2() - idle < MIB // 2:
            before = anonymous()
            time.sleep(0.001)
        while anonymous() - before < LEVEL:
            below = time.monotonic()
            time.sleep(0.001)
    return below


def guard_hog(work: Path) -> tuple[float, int]:
    """The seconds from the level to the order, and the JVM's peak RSS."""
    environment = mishaps(SHOW_HOLDS="1", XDG_STATE_HOME=str(new_log(work)))
    with ending(Jvm(JDK, work, new_log(work), "Hog")) as [target]:
        command = [JITTOP, "guard", target, "--compile-memory", f"{LEVEL // MIB}M"]
        with ending(Program(command, new_log(work), ready="guarding", env=environment)) as [guard]:
            time.sleep(0.5)
            passed = await_level(target)
            guard.wait_to_print("stopped the compile")
            return int(HOLD.search(guard.output())[2]) / 1e6 - passed, target.peak_rss()


def peak_of_hog(work: Path, *flags: str) -> int:
    with ending(Jvm(JDK, work, new_log(work), "Hog", "-XX:+PrintCompilation", *flags)) as [target]:
        target.run_hog()
        return target.peak_rss()


def measure_delay(work: Path) -> None:
    alone = peak_of_hog(work) / MIB
    armed = peak_of_hog(work, *ARMED, f"-XX:CompileCommand=MemLimit,*.*,{LEVEL}") / MIB
    for spinners, load in [(0, "at rest"), (os.cpu_count(), "with every core busy")]:
        with spinning(spinners, work):
            delays, peaks = zip(*(guard_hog(work) for _ in range(RUNS)), strict=True)
        figures = f"{statistics.median(delays) * 1e3:.0f} ms, and {max(delays) * 1e3:.0f} ms at worst"
        report(f"from the level to the order, {load}", figures, max(delays) < 0.05)
        figures = f"{max(peaks) / MIB:.0f}M at worst, against {alone:.0f}M alone and {armed:.0f}M under MemLimit"
        report(f"Hog's peak RSS, {load}", figures, max(peaks) < 175 * MIB)


def holds_in_ms(work: Path, **mishap: str) -> list[float]:
    flags = ["-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThresholdScaling=0.05"]
    with ending(Jvm(JDK, work, new_log(work), "JavacLoop", *flags, arguments=[600])) as [target]:
        command = [BUILD / "tests" / "bench_stops", str(target.pid), "4", "1000"]
        told = subprocess.run(command, capture_output=True, text=True, env=mishaps(SHOW_HOLDS="1", **mishap)).stderr
    return sorted(int(hold[1]) / 1e3 for hold in HOLD.finditer(told))


def measure_holds(work: Path) -> None:
    loads = [(0, "at rest"), (os.cpu_count(), "with every core busy")]
    priorities = [({}, "as this user"), ({"NO_REAL_TIME": "1"}, "without real-time priority")]
    for (mishap, priority), (spinners, load) in itertools.product(priorities, loads):
        with spinning(spinners, work):
            holds = holds_in_ms(work, **mishap)
        long = sum(hold >= 1 for hold in holds)
        figures = f"{statistics.median(holds):.2f} ms; {long} of {len(holds)} over 1 ms, and {holds[-1]:.1f} at worst"
        report(f"a thread's hold, {priority}, {load}", figures, long == 0)


def guard(work: Path) -> None:
    measure_cost(work)
    measure_delay(work)
    measure_holds(work)
