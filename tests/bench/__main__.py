"""Measures jittop beside its peers. The arguments name the benchmarks to run; docs/performance.md explains each."""

import gzip
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import guarding, pages, stop_risk
from bench import prometheus as prometheus_fleet
from bench.measuring import OnTerminal, cpu_of, ending, loads, report, run
from harness import BUILD, JITTOP, MIB, document, jittop, pane, wait_for, web
from harness import rows as rows_of
from harness.java import ARMED, Jvm, build_workloads, scala, tool
from workloads import truffle_lines

JDK = 25
SMALL = ["-Xmx16m", "-XX:+UseSerialGC"]
WORK = Path()


def jvm(main: str, *flags: str, release: int = JDK, **options: object) -> Jvm:
    return Jvm(release, WORK, WORK / f"{time.monotonic_ns()}.log", main, *flags, cwd=WORK, **options)


def scale(*arguments: object) -> dict:
    return json.loads(
        subprocess.run([BUILD / "tests" / "bench_scale", *arguments], stdout=subprocess.PIPE, check=True).stdout
    )


def startup() -> None:
    with ending(jvm("Idle")) as [idle]:
        for what, ours, theirs, wanted in [
            (
                "snapshot beside jcmd",
                ["snapshot", idle.pid, "--pane", "codecache"],
                [tool(JDK, "jcmd"), idle.pid, "Compiler.codecache"],
                20,
            ),
            ("list beside jps", ["list"], [tool(JDK, "jps")], 15),
        ]:
            own, peer = run(JITTOP, *ours, times=31), run(*theirs, times=11)
            ratio = peer.seconds / own.seconds
            report(
                what,
                f"{own.seconds * 1e3:.1f} ms against {peer.seconds * 1e3:.0f} ms, {ratio:.1f} times faster",
                ratio >= wanted,
            )


def idle() -> None:
    with ending(jvm("Idle")) as [target]:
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


def compilers(release: int, *flags: str, reloading: int = 60) -> Jvm:
    """javac and the Scala compiler in loops, once 20,000 of their methods have been compiled."""
    target = jvm(
        "Compilers",
        "-XX:CompileThresholdScaling=0.05",
        "-XX:+UseSerialGC",
        *flags,
        release=release,
        jars=scala(),
        arguments=[reloading],
    )
    wait_for(
        lambda: (
            time.sleep(5)
            or len({line.split()[3] for line in target.jcmd("Compiler.codelist").splitlines()[1:]}) >= 20000
        ),
        "20,000 methods",
        180,
    )
    return target


def busy() -> None:
    for release, flags in [(21, []), (24, ARMED), (25, ARMED)]:
        log = WORK / f"safepoints{release}.log"
        with (
            ending(compilers(release, *flags, f"-Xlog:safepoint:file={log}")) as [target],
            ending(OnTerminal(JITTOP, target)),
        ):
            time.sleep(5)
            skipped, before = len(log.read_text()), cpu_of(target.pid, "Attach Listener")
            time.sleep(60)
            attach = (cpu_of(target.pid, "Attach Listener") - before) / 60
            pauses = re.findall(r'"(\w+)".*Total: (\d+) ns', log.read_text()[skipped:])
        added, own = (
            sum(int(ns) for name, ns in pauses if (name == "PrintCompileQueue") == ours) / 60e9
            for ours in (True, False)
        )
        figures = f"{attach:.3%} attach thread + {added:.3%} safepoints, against {own:.2%} in its own safepoints"
        report(f"cost to a busy JDK {release}{', armed' * bool(flags)}", figures, attach + added < 0.005)


def outside() -> None:
    """What reading a large JVM's memory costs jittop, while its JIT is busy and then while it is quiet."""
    log = WORK / "safepoints.log"
    with ending(compilers(JDK, f"-Xlog:safepoint:file={log}")) as [target]:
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
    caused = len(re.findall(r'"(PrintCompileQueue|PrintThreads|ThreadDump)"', log.read_text()))
    report("safepoints for the default panes", str(caused), caused == 0)


def rows() -> None:
    own = scale("rows", WORK / "rows.txt")
    sort, grep = (
        run(*command, WORK / "rows.txt").seconds * 1e3
        for command in [["sort", "--parallel=1"], ["grep", "-ci", "service12"]]
    )
    report("100,000 rows, cursor", f"{own['cursor']:.1f} ms", own["cursor"] <= 16)
    report(
        "100,000 rows, sort",
        f"{own['sort']:.1f} ms against sort's {sort:.1f} ms, {own['sort'] / sort:.2f}",
        own["sort"] <= 50,
    )
    report(
        "100,000 rows, filter",
        f"{own['filter']:.1f} ms against grep's {grep:.1f} ms, {own['filter'] / grep:.2f}",
        own["filter"] <= 50,
    )


def fleet() -> None:
    with ending(*(jvm("Idle", *SMALL) for _ in range(100))) as targets:
        listed, htop = loads([JITTOP], ["htop", "-d", 10])
        [opened] = loads([JITTOP, *targets])
        for what, own in [("listed", listed), ("open", opened)]:
            report(
                f"100 local targets, {what}",
                f"{own.cpu:.1%} of a core against htop's {htop.cpu:.1%}, {own.cpu / htop.cpu:.2f}",
                own.cpu <= 0.05,
            )
        with ending(
            *(web.Server(WORK, WORK / f"serve{i}.log", *targets[i % 100 :][:1]) for i in range(200))
        ) as servers:
            [own] = loads([JITTOP, *(f"{server.url}" for server in servers), *servers[0].login])
            fetch = run(
                "curl",
                "-s",
                "--compressed",
                "-H",
                f"Authorization: Bearer {web.TOKEN}",
                *(f"{server.url}/v1/snapshot?pane=targets,ceilings" for server in servers),
            )
    report(
        "200 remote targets",
        f"{own.cpu:.1%} of a core; curl takes {fetch.seconds * 1e3:.0f} ms a round, {own.cpu / fetch.seconds:.2f}",
        own.cpu <= 0.1,
    )


def names() -> None:
    own = scale("names")
    early, late = max(own["rss"][:12]), max(own["rss"])
    figures = (
        f"{own['names']} names, {early / MIB:.0f}M within 12 hours and {late / MIB:.0f}M within 24, {late / early:.2f}"
    )
    report("a day of names that never repeat", figures, late <= 1.1 * early)


def logs() -> None:
    with ending(jvm("JavacLoop", "-XX:+PrintCompilation", arguments=[8])) as [target]:
        target.wait_to_print("IDLE")
    truffle = "".join(
        truffle_lines.split(i, f"f{i % 500}") + truffle_lines.done(i % 2000, f"g{i % 2000}", i / 100)
        for i in range(4000)
    )
    for kind, text in [("PrintCompilation", target.output()), ("Truffle", truffle)]:
        runs = []
        for size in (50, 500):
            with (WORK / "log.txt").open("w") as file:
                file.writelines([text] * (size * 10**6 // len(text)))
            runs.append(run(JITTOP, "check", WORK / "log.txt", times=3))
        length, peer = (WORK / "log.txt").stat().st_size / 1e6, run("awk", "{ seen[$4]++ }", WORK / "log.txt", times=1)
        speed, growth = length / runs[1].seconds, runs[1].seconds / runs[0].seconds
        report(
            f"{kind} log",
            f"{speed:.0f} MB/s against awk's {length / peer.seconds:.0f}, {peer.seconds / runs[1].seconds:.2f}",
            speed >= 200,
        )
        figures = f"{growth:.1f} times the time, {runs[0].rss / MIB:.0f}M and {runs[1].rss / MIB:.0f}M"
        report(f"{kind} log, ten times as long", figures, growth <= 11 and runs[1].rss <= 1.1 * runs[0].rss)


def jfr() -> None:
    events = "settings=profile,+jdk.CompilerInlining#enabled=true,+jdk.Compilation#threshold=0ms"
    jvm(
        "ScalacLoop", f"-XX:StartFlightRecording={events},filename=scalac.jfr", arguments=[40], jars=scala()
    ).process.wait()
    file = WORK / "scalac.jfr"
    own, peer = (
        run(JITTOP, "snapshot", file, "--pane", "profile", "--top", 25),
        run(tool(JDK, "jfr"), "view", "hot-methods", file),
    )
    size, faster = file.stat().st_size / 1e6, peer.seconds / own.seconds
    report(
        f"hot methods of {size:.0f} MB",
        f"{own.seconds * 1e3:.0f} ms against {peer.seconds * 1e3:.0f} ms, {faster:.1f} times faster",
        faster >= 4 and size >= 20,
    )
    report(
        "its memory",
        f"{own.rss / MIB:.0f}M against {peer.rss / MIB:.0f}M, {own.rss / peer.rss:.2f}",
        own.rss <= peer.rss / 4,
    )


def profile() -> None:
    with (
        ending(jvm("Busy", arguments=[120]), jvm("Busy", arguments=[120])) as [target, other],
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


def record_an_hour(what: str, reloading: int) -> None:
    """$MINUTES=60 records the whole hour. Less is scaled up, but for the whole sample that comes every half hour."""
    minutes, file = float(os.environ.get("MINUTES", "5")), WORK / f"{reloading}.jittop"
    with ending(compilers(24, *ARMED, reloading=reloading)) as [target]:
        time.sleep(90)
        before = rows_of(target, "targets")[0]["compiles"]
        jittop("record", target, "--output", file, "--for", f"{minutes}m", timeout=None)
    last = document("snapshot", file, "--detail")
    panes = last["targets"][0]["panes"]
    [(first,)] = sqlite3.connect(file).execute("SELECT length(frame) FROM samples WHERE number = 1")
    size = (file.stat().st_size + (min(minutes, 30) / 30 - 1) * first) * 60 / minutes / 1e6
    peer = len(gzip.compress(json.dumps(last).encode())) * 3600 / 1e6
    rate = (panes["targets"]["rows"][0]["compiles"] - before) / minutes / 60
    load = f"{panes['memstat']['total_rows']} memstat rows, {rate:.0f} compiles a second"
    report(what, f"{size:.1f} MB from {minutes:g} minutes ({load}), {size / peer:.4f} of gzipped JSON", size <= 20)


def recording() -> None:
    record_an_hour("an hour's recording", 10**6)


def churn() -> None:
    record_an_hour("an hour's recording of a JIT that never rests", 60)


def seek() -> None:
    own, peer = scale("recording", WORK / "day.jittop"), run("cksum", WORK / "day.jittop").seconds * 1e3
    size = (WORK / "day.jittop").stat().st_size / 1e6
    figures = f"{own['seek']:.0f} ms at worst in {size:.0f} MB, against cksum's {peer:.0f} ms"
    report("a seek in a day's recording", figures, own["seek"] < 100)


def probe() -> None:
    subprocess.run([BUILD / "tests" / "bench_probe"], check=True)


def page() -> None:
    pages.measure(WORK)


def prometheus() -> None:
    prometheus_fleet.measure(WORK)


def guard() -> None:
    guarding.measure_cost(WORK)
    guarding.measure_delay(WORK)
    guarding.measure_holds(WORK)


def stops() -> None:
    for release, count in stop_risk.STOPS.items():
        counts = stop_risk.stop_at_random(release, count, WORK)
        figures = f"{counts['crashes']} in {counts['heeded']}; {counts['overtaken']} more compiles finished first"
        report(f"crashes of JDK {release} after a stop", figures, counts["crashes"] == 0)


WATCHING = [startup, idle, busy, outside, rows, fleet, names, logs, jfr, profile, recording, churn, seek, probe]
BENCHMARKS = {each.__name__: each for each in [*WATCHING, page, prometheus, guard, stops]}

if set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
with tempfile.TemporaryDirectory() as directory:
    WORK = Path(directory)
    os.environ.update(XDG_CONFIG_HOME=directory, XDG_STATE_HOME=directory)
    build_workloads(WORK)
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name]()
