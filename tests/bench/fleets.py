"""Many targets at once."""

import contextlib
import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench.isolation import isolated
from bench.measuring import OnTerminal, cpu_of, ending, report, rss_of
from bench.targets import SMALL, jvm
from harness import BUILD, JITTOP, MIB, wait_for, web
from harness.java import Program
from harness.terminal import Terminal

SETTLING_SECONDS = 12
MEASURED_SECONDS = 30
# An interval, and the time that it takes to read all the targets.
FRESH_SECONDS = 1.25
FRESHNESS_ROUNDS = 3
UNITS = {"K": 1 << 10, "M": MIB, "G": 1 << 30}


@contextlib.contextmanager
def console(*arguments: object) -> Iterator[Terminal]:
    with contextlib.closing(Terminal(f"/tmp/tmux-{time.monotonic_ns()}", 120, 40)) as terminal:
        script = Path(f"{terminal.socket}.sh")  # 200 URLs are more than can be typed on one line
        script.write_text(" ".join(["exec", *(f"'{word}'" for word in (JITTOP, *arguments))]))
        yield terminal.start(script, program="sh")
        terminal.quit()


def cores(*groups: list[int]) -> list[float]:
    """The CPU of each group of processes, over the same seconds."""
    time.sleep(SETTLING_SECONDS)
    start, before = time.monotonic(), [sum(map(cpu_of, group)) for group in groups]
    time.sleep(MEASURED_SECONDS)
    seconds = time.monotonic() - start
    return [(sum(map(cpu_of, group)) - used) / seconds for group, used in zip(groups, before, strict=True)]


def shown_rss(screen: str) -> dict[int, float]:
    """By pid, from the list of targets. Both columns are set flush right."""
    lines = screen.splitlines()
    heading = next((line for line in lines if "PID▲" in line and " RSS" in line), None)
    if not heading:
        return {}
    pid_end, rss_end = heading.index("PID▲") + len("PID▲"), heading.index(" RSS") + len(" RSS")
    cells = [
        (re.fullmatch(r"[>! ]+(\d+)", line[:pid_end]), re.search(r" ([\d.]+)([KMG])$", line[:rss_end]))
        for line in lines
    ]
    return {int(pid[1]): float(rss[1]) * UNITS[rss[2]] for pid, rss in cells if pid and rss}


def count_stale(terminal: Terminal, targets: list[Program], seconds: float) -> int:
    """Has every target grow, freezes the screen that much later, and counts the rows that do not show the growth."""
    word = str(time.monotonic_ns())
    before = {target.pid: rss_of(target.pid) for target in targets}
    for target in targets:
        target.send(word)
    for target in targets:
        target.wait_to_print(f"GROWN {word}")
    time.sleep(seconds)
    terminal.press("Z").expect("(?i)paused")
    shown = shown_rss(terminal.screen())
    terminal.press("Z").expect_no("(?i)paused")
    return sum(shown.get(pid, 0) < (rss + rss_of(pid)) / 2 for pid, rss in before.items())


def check_list(terminal: Terminal, targets: list[Program], seconds: float = FRESH_SECONDS) -> None:
    """Fails unless the console has a row for each target and for nothing else, with figures no older than that."""
    terminal.resize(160, 2 * len(targets) + 40)
    pids = {target.pid for target in targets}
    wait_for(
        lambda: shown_rss(terminal.screen()).keys() == pids,
        lambda: f"{len(pids)} rows, of which {len(shown_rss(terminal.screen()))} are in\n{terminal.screen()[:2000]}",
    )
    for _ in range(FRESHNESS_ROUNDS):
        stale = count_stale(terminal, targets, seconds)
        assert stale == 0, f"{stale} of {len(targets)} rows are older than {seconds} s"


def measure_local(what: str, limit: float, targets: list[Program], *arguments: object) -> None:
    with console(*arguments) as terminal, ending(OnTerminal("htop", "-d", 10)) as [htop]:
        own, peer = cores([terminal.program()], [htop.pid])
        check_list(terminal, targets)
    figures = f"{own:.1%} of a core against htop's {peer:.1%}, {own / peer:.2f}; all {len(targets)} shown and fresh"
    report(what, figures, own <= limit)


def start_jvms(work: Path, count: int) -> list[Program]:
    return [jvm(work, "Grower", *SMALL, "-XX:MaxDirectMemorySize=64m") for _ in range(count)]


def start_probes(work: Path, count: int) -> list[Program]:
    probes = [Program([BUILD / "tests" / "grower"], work / f"probe{i}.log", ready=None) for i in range(count)]
    for probe in probes:
        probe.wait_to_print("READY")
    return probes


def local(work: Path, jvm_count: int, probe_count: int) -> None:
    jvms = start_jvms(work, jvm_count)
    measure_local(f"{jvm_count} local JVMs, listed", 0.05, jvms)
    with ending(*start_probes(work, probe_count)) as probes:
        what = f"{jvm_count + probe_count:,} local targets ({jvm_count} JVMs and {probe_count} probes), listed"
        measure_local(what, 0.1, [*jvms, *probes])
    measure_local(f"{jvm_count} local JVMs, open", 0.05, jvms, *jvms)


def usual_request(servers: list[web.Server]) -> web.Handler:
    """What the console asks, at each interval, of a server whose target is not the selected one."""

    def relay_to(server: web.Server) -> web.StandIn:
        return web.StandIn(lambda handler: handler.reply(server.request(handler.path).body))

    with ending(*map(relay_to, servers[:2])) as relays, console(*(relay.url for relay in relays), *servers[0].login):
        wait_for(lambda: all(len(relay.seen) > 4 for relay in relays), "the console's requests")
        return min((relay.seen[-1] for relay in relays), key=lambda request: len(request.path))


def start_curl(server: web.Server, request: web.Handler, log: Path) -> subprocess.Popen:
    """Sends that request once a second over one connection, and logs each reply's status."""
    headers = [f"-H{name}: {value}" for name, value in request.headers.items() if name != "Host"]
    options = ["--silent", "--compressed", "--rate", "1/s", "--write-out", "%{stderr}%{http_code}\n"]
    with log.open("w") as statuses:
        command = ["curl", *options, *headers, f"{server.url}{request.path}#[1-1000]"]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=statuses)


def remote(work: Path, count: int) -> None:
    jvms = start_jvms(work, count)
    servers = [web.Server(work, work / f"serve{target.pid}.log", target) for target in jvms]
    request = usual_request(servers)
    logs = [work / f"curl{server.port}.log" for server in servers]
    with console(*(server.url for server in servers), *servers[0].login) as terminal:
        curls = [start_curl(server, request, log) for server, log in zip(servers, logs, strict=True)]
        own, peer = cores([terminal.program()], [curl.pid for curl in curls])
        for curl, log in zip(curls, logs, strict=True):
            curl.kill()
            statuses = log.read_text().split()
            assert set(statuses) == {"200"} and len(statuses) >= MEASURED_SECONDS, f"curl got {statuses}"
        check_list(terminal, jvms, FRESH_SECONDS + 1)  # a server's own sample can be an interval old
    figures = f"{own:.1%} of a core against curl's {peer:.1%}, {own / peer:.2f}; all {count} shown and fresh"
    report(f"{count} servers", figures, own <= 0.1)


def fleet(work: Path) -> None:
    isolated(local, work, 100, 900)
    isolated(remote, work, 200)
