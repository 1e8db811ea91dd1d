"""What the list of a fleet costs, with a real Prometheus."""

import json
import re
import subprocess
import time
from pathlib import Path

from bench.measuring import OnTerminal, cpu_of, ending, report, run
from harness import JITTOP, MIB, wait_for
from harness.prometheus import JmxExporter, Micrometer, Prometheus, Served, backfill

FLEET = 5000
SMALL_FLEET = 500
MOST_SECONDS = 2
MOST_RSS = 100 * MIB
REFRESHES = 4


def made_up(number: int):
    """Two in five are under a `jittop serve`, two have Micrometer and one the JMX exporter. One in 47 has an alert."""
    alerts = number % 47 == 0
    application = f"service-{number % 120}"
    address = f"10.{number // 62500}.{number // 250 % 250}.{number % 250}"
    labels = {
        "cluster": "prod-eu-west-1",
        "namespace": f"team-{number % 30}",
        "pod": f"{application}-7d9f8c6b5d-{number:05x}",
        "container": "app",
        "node": f"node-{number // 16}.eu-west-1.internal",
    }
    figures = {"labels": labels, "cpu": number % 200 / 100, "started": time.time() // 1 - 7200 - number}
    if number % 5 < 2:
        firing = [("compile-memory", "com.acme.Pricing::applyRules", "critical")] * alerts
        verdict = "at-fault" if alerts else "clear"
        who = {"name": f"com.acme.{application}", "pid": 7, "id": f"{number:012x}"}
        return Served(f"{address}:7878", verdict=verdict, alerts=firing, **who, **figures)
    if number % 5 < 4:
        return Micrometer(f"{address}:8080", job=application, queued=99 if alerts else number % 40, **figures)
    return JmxExporter(f"{address}:9404", job=application, code_cache=0.97 if alerts else 0.3, **figures)


def start_fleet(work: Path, size: int) -> Prometheus:
    directory = work / f"prometheus{size}"
    backfill(directory, map(made_up, range(size)), step=60, past=300, future=420)
    return Prometheus(directory)


def listing(server: Prometheus) -> list:
    return [JITTOP, "list", server.url, "--timeout", "60s"]


def list_once(server: Prometheus, size: int) -> list[str]:
    """The queries of one list, which must be right."""
    before = len(server.queries())
    output = subprocess.run([*listing(server), "--format", "json"], capture_output=True, check=True).stdout
    targets = json.loads(output)["targets"]
    assert len(targets) == size
    assert sum(bool(target["alerts"]) for target in targets) == len(range(0, size, 47))
    return server.queries()[before:]


def curl_command(server: Prometheus, queries: list[str], work: Path) -> list:
    command = ["curl"]
    for index, query in enumerate(queries):
        file = work / f"query{index}.txt"
        file.write_text(query)
        command += ["-sf", "--compressed", "--data-urlencode", f"query@{file}", f"{server.url}/api/v1/query", "--next"]
    return command[:-1]


def measure_console(server: Prometheus, queries: int) -> None:
    before = len(server.queries())
    with ending(OnTerminal(JITTOP, server.url, "--timeout", "60s")) as [console]:
        start = time.perf_counter()
        console.until("compile-memory")
        first = time.perf_counter() - start
        wait_for(lambda: time.sleep(1) or len(server.queries()) > before + REFRESHES * queries, "refreshes", 300)
        cpu = cpu_of(console.pid) / (time.perf_counter() - start)
        peak = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{console.pid}/status").read_text())[1]) * 1024
    report(f"console on {FLEET} JVMs, first list", f"{first:.2f} s", first < MOST_SECONDS)
    figures = f"peak RSS {peak / MIB:.0f}M, {cpu:.1%} of a core"
    report(f"console on {FLEET} JVMs, {REFRESHES} refreshes", figures, peak < MOST_RSS)


def measure(work: Path) -> None:
    with ending(start_fleet(work, SMALL_FLEET)) as [server]:
        few = list_once(server, SMALL_FLEET)
    with ending(start_fleet(work, FLEET)) as [server]:
        queries = list_once(server, FLEET)
        figures = f"{len(few)} for {SMALL_FLEET} JVMs, and {len(queries)} for {FLEET}"
        report("queries for a list", figures, len(few) == len(queries))
        own, peer = run(*listing(server)), run(*curl_command(server, queries, work))
        figures = f"{own.seconds:.2f} s against curl's {peer.seconds:.2f} s, {own.seconds / peer.seconds:.2f}"
        report(f"list of {FLEET} JVMs, time", figures, own.seconds < MOST_SECONDS)
        figures = f"{own.rss / MIB:.0f}M against curl's {peer.rss / MIB:.0f}M"
        report(f"list of {FLEET} JVMs, peak RSS", figures, own.rss < MOST_RSS)
        measure_console(server, len(queries))
