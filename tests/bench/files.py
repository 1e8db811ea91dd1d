"""Reading large files."""

import itertools
import json
import math
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench.measuring import Run, ending, report, report_figure, run
from bench.targets import JDK, jvm
from harness import FIXTURES, JITTOP, MIB, document, pane, rows
from harness.java import Jvm, scala, tool
from workloads import truffle_lines

CHUNK_SECONDS = 12
# A line of `jfr view hot-methods`: the method without its parameters, and its samples.
HOT_METHOD = r"^(\S+?)\(.*\s([\d,]+)\s+[\d.]+%$"
LARGEST_PEAK = """
import json, sys
print(max(row["peak"] for row in json.load(open(sys.argv[1]))["targets"][0]["panes"]["memstat"]["rows"]))
"""


def logs(work: Path) -> None:
    with ending(jvm(work, "JavacLoop", "-XX:+PrintCompilation", arguments=[8])) as [target]:
        target.wait_to_print("IDLE")
    truffle = "".join(
        truffle_lines.split(i, f"f{i % 500}") + truffle_lines.done(i % 2000, f"g{i % 2000}", i / 100)
        for i in range(4000)
    )
    for kind, text in [("PrintCompilation", target.output()), ("Truffle", truffle)]:
        runs = []
        for size in (50, 500):
            with (work / "log.txt").open("w") as file:
                file.writelines([text] * (size * 10**6 // len(text)))
            runs.append(run(JITTOP, "check", work / "log.txt", times=3))
        length, peer = (work / "log.txt").stat().st_size / 1e6, run("awk", "{ seen[$4]++ }", work / "log.txt", times=1)
        speed, growth = length / runs[1].seconds, runs[1].seconds / runs[0].seconds
        report(
            f"{kind} log",
            f"{speed:.0f} MB/s against awk's {length / peer.seconds:.0f}, {peer.seconds / runs[1].seconds:.2f}",
            speed >= 200,
        )
        figures = f"{growth:.1f} times the time, {runs[0].rss / MIB:.0f}M and {runs[1].rss / MIB:.0f}M"
        report(f"{kind} log, ten times as long", figures, growth <= 11 and runs[1].rss <= 1.1 * runs[0].rss)


def interleaved(*commands: list, rounds: int = 5) -> list[Run]:
    """Each command's median time and peak RSS. They take turns, so that a slow spell of the machine falls on all."""
    runs = [[run(*command, times=1) for command in commands] for _ in range(rounds)]
    return [
        Run(statistics.median(one.seconds for one in own), max(one.rss for one in own))
        for own in zip(*runs, strict=True)
    ]


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout


def record_scalac(work: Path, events: str, seconds: int) -> Jvm:
    flag = f"-XX:StartFlightRecording={events},filename=scalac.jfr"
    return jvm(work, "ScalacLoop", flag, arguments=[seconds], jars=scala())


def record_with_inlining(work: Path) -> Path:
    events = "settings=profile,+jdk.CompilerInlining#enabled=true,+jdk.Compilation#threshold=0ms"
    with ending(record_scalac(work, events, 40)) as [target]:
        target.process.wait()
    return work / "scalac.jfr"


def record_in_chunks(work: Path) -> Path:
    """Six real chunks of one JVM, repeated up to 20 MB. A dump ends a chunk, and chunks are joined end to end."""
    dump, joined = work / "dump.jfr", work / "chunks.jfr"
    with ending(record_scalac(work, "settings=profile", 3600)) as [target]:
        start = time.monotonic()
        for chunk in range(1, 7):
            time.sleep(max(0, start + chunk * CHUNK_SECONDS - time.monotonic()))
            dump.unlink(missing_ok=True)
            target.jcmd("JFR.dump", "name=1", f"filename={dump}")
    joined.write_bytes(dump.read_bytes() * math.ceil(20e6 / dump.stat().st_size))
    return joined


def check_hottest_method(file: Path) -> None:
    """Methods may tie, and each program breaks a tie in its own way."""
    [own] = rows(file, "profile", "--top", 1)
    table = output_of(tool(JDK, "jfr"), "view", "--width", 400, "hot-methods", file)
    peers = [(name, int(count.replace(",", ""))) for name, count in re.findall(HOT_METHOD, table, re.MULTILINE)]
    assert peers, table
    hottest = [peer for peer in peers if peer[1] == peers[0][1]]
    assert (own["method"].split("(")[0].replace("::", "."), own["self"]) in hottest, (own, hottest)


def compare_hot_methods(file: Path) -> None:
    check_hottest_method(file)
    chunks = re.search(r"Chunks: (\d+)", output_of(tool(JDK, "jfr"), "summary", file))[1]
    own, peer = interleaved(
        [JITTOP, "snapshot", file, "--pane", "profile", "--top", 25],
        [tool(JDK, "jfr"), "view", "hot-methods", file],
    )
    size, faster = file.stat().st_size / 1e6, peer.seconds / own.seconds
    report(
        f"hot methods of {size:.0f} MB in {chunks} chunks",
        f"{own.seconds * 1e3:.0f} ms against {peer.seconds * 1e3:.0f} ms, {faster:.1f} times faster",
        faster >= 8 and size >= 20,
    )
    report(
        "its memory",
        f"{own.rss / MIB:.0f}M against {peer.rss / MIB:.0f}M, {own.rss / peer.rss:.2f}",
        own.rss <= peer.rss / 4,
    )


def jfr(work: Path) -> None:
    compare_hot_methods(record_with_inlining(work))
    compare_hot_methods(record_in_chunks(work))


def save_snapshot(file: Path, count: int) -> None:
    """A real JVM's `memstat` rows, again and again under new names."""
    snapshot = document("snapshot", FIXTURES / "hotspot" / "memory-25.txt", "--pane", "memstat")
    table = snapshot["targets"][0]["panes"]["memstat"]
    table["rows"] = [
        {**row, "key": f"{i}.{row['key']}", "method": f"p{i}.{row['method']}", "peak": i}
        for i, row in zip(range(count), itertools.cycle(table["rows"]))
    ]
    file.write_text(json.dumps(snapshot, separators=(",", ":")))


def saved_json(work: Path) -> None:
    file, count = work / "saved.json", 100_000
    save_snapshot(file, count)
    table = pane(file, "memstat", "--top", 1)
    assert (table["total_rows"], table["rows"][0]["peak"]) == (count, count - 1), table
    assert output_of(sys.executable, "-c", LARGEST_PEAK, file) == f"{count - 1}\n"
    own, peer = interleaved(
        [JITTOP, "snapshot", file, "--pane", "memstat", "--top", 1],
        [sys.executable, "-c", LARGEST_PEAK, file],
        rounds=3,
    )
    size = file.stat().st_size
    report(
        f"memory for {size / 1e6:.0f} MB of JSON",
        f"{own.rss / MIB:.0f}M, {own.rss / size:.1f} times the file, against Python's {peer.rss / MIB:.0f}M",
        own.rss <= 3 * size,
    )
    report_figure(
        "its time", f"{own.seconds:.2f} s against Python's {peer.seconds:.2f} s, {own.seconds / peer.seconds:.1f} times"
    )
