"""What the console costs jittop while it watches one JVM."""

import signal
import time
from pathlib import Path

from bench.measuring import OnTerminal, ending, loads, report
from bench.targets import JDK, compilers, jvm
from harness import JITTOP, MIB, pane, wait_for
from harness import rows as rows_of
from harness.java import tool


def idle(work: Path) -> None:
    with ending(jvm(work, "Idle")) as [target]:
        own, peer, htop = loads(
            [JITTOP, target], [tool(JDK, "jstat"), "-compiler", target.pid, 1000], ["htop", "-d", 10], seconds=60
        )
    report(
        "idle console, CPU",
        f"{own.cpu:.3%} against jstat's {peer.cpu:.3%} and htop's {htop.cpu:.3%}, {own.cpu / peer.cpu:.2f} of jstat",
        own.cpu <= peer.cpu,
    )
    report(
        "idle console, RSS",
        f"{own.rss / MIB:.1f}M against jstat's {peer.rss / MIB:.1f}M, {own.rss / peer.rss:.2f}",
        own.rss <= peer.rss / 3,
    )
    report(
        "idle console, output",
        f"{own.written:.0f} bytes a refresh against htop's {htop.written:.0f}",
        own.written < 1000,
    )


def outside(work: Path) -> None:
    """What reading a large JVM's memory costs jittop, while its JIT is busy and then while it is quiet."""
    with ending(compilers(work, JDK)) as [target]:
        for state in ("busy", "quiet"):
            before = rows_of(target, "targets", "--no-attach")[0]["compiles"]
            own, peer = loads([JITTOP, target], [tool(JDK, "jstat"), "-compiler", target.pid, 1000], seconds=60)
            rate = (rows_of(target, "targets", "--no-attach")[0]["compiles"] - before) / 72
            figures = f"{own.cpu:.3%} against jstat's {peer.cpu:.3%}, {own.cpu / peer.cpu:.2f}"
            met = own.cpu < 0.01 if state == "busy" else own.cpu <= peer.cpu / 2
            methods = pane(target, "methods", "--no-attach", "--top", 1)["total_rows"]
            load = f"{methods} methods, {rate:.0f} compiles a second"
            report(f"console on a {state} JIT ({load})", f"{figures}; RSS {own.rss / MIB:.0f}M", met)
            if state == "busy":
                target.send()
                target.wait_to_print("RESTING", 120)
                time.sleep(30)


def profile(work: Path) -> None:
    with (
        ending(jvm(work, "Busy", arguments=[120]), jvm(work, "Busy", arguments=[120])) as [target, other],
        ending(OnTerminal(JITTOP, target)) as [console],
    ):
        other.freeze()
        console.until("memstat")
        own = console.until("Busy::large", "8")
        target.freeze()
        other.process.send_signal(signal.SIGCONT)
        start = time.perf_counter()
        other.jcmd("JFR.start", "settings=profile")
        wait_for(lambda: "Busy.large" in other.jcmd("JFR.view", "hot-methods"), "jcmd's view")
        peer = time.perf_counter() - start
    report("a live profile's first rows", f"{own:.1f} s against jcmd's {peer:.1f} s, {own / peer:.2f}", own <= 5)
