"""The speed of reading a metrics page, beside promtool's."""

import itertools
import json
import random
import subprocess
from pathlib import Path

from bench.measuring import report, run
from harness import BUILD, program

SIZE = 10 * 10**6
WANTED_SPEED = 100  # MB/s
COMMON_LABELS = 'application="shop",region="eu-west-1"'
# Micrometer's percentile histogram has about this many buckets, from a millisecond to half a minute.
BOUNDS = [*(f"{0.001 * 1.165**step:.9f}" for step in range(68)), "+Inf"]
OUTCOMES = [("200", "SUCCESS", "none"), ("404", "CLIENT_ERROR", "none"), ("500", "SERVER_ERROR", "TimeoutException")]


def gauges(name: str, label_sets: list[str], chance: random.Random) -> str:
    series = (f"{name}{{{COMMON_LABELS},{labels}}} {chance.uniform(1, 9):.7f}E7\n" for labels in label_sets)
    return f"# HELP {name} Made up\n# TYPE {name} gauge\n{''.join(series)}"


def histogram(number: int, chance: random.Random) -> str:
    status, outcome, error = OUTCOMES[number % len(OUTCOMES)]
    labels = (
        f'{COMMON_LABELS},error="{error}",exception="{error}",method="GET",outcome="{outcome}",status="{status}",'
        f'uri="/api/v2/resource{number // len(OUTCOMES)}/{{id}}"'
    )
    name = "http_server_requests_seconds"
    counts = list(itertools.accumulate(chance.randrange(5000) for _ in BOUNDS))
    lines = [f'{name}_bucket{{{labels},le="{bound}"}} {count}\n' for bound, count in zip(BOUNDS, counts, strict=True)]
    lines.append(f"{name}_count{{{labels}}} {counts[-1]}\n")
    lines.append(f"{name}_sum{{{labels}}} {chance.uniform(0, 9000)}\n")
    return "".join(lines)


def write_page(file: Path) -> None:
    """A Spring Boot service's page: code heaps, 200 executors, and histograms of requests for the rest."""
    chance = random.Random(1)
    kinds = ("non-nmethods", "profiled nmethods", "non-profiled nmethods")
    heaps = [f'area="nonheap",id="CodeHeap \'{kind}\'"' for kind in kinds]
    executors = [f'name="pool-{number}"' for number in range(200)]
    with file.open("w") as page:
        for name in ("jvm_memory_used_bytes", "jvm_memory_max_bytes"):
            page.write(gauges(name, heaps, chance))
        for name in ("executor_queued_tasks", "executor_queue_remaining_tasks", "executor_completed_tasks_total"):
            page.write(gauges(name, executors, chance))
        page.write("# HELP http_server_requests_seconds Made up\n# TYPE http_server_requests_seconds histogram\n")
        number = 0
        while page.tell() < SIZE:
            page.write(histogram(number, chance))
            number += 1


def measure(work: Path) -> None:
    file = work / "page.txt"
    write_page(file)
    size = file.stat().st_size / 1e6
    own = json.loads(subprocess.run([BUILD / "tests" / "bench_page", file], stdout=subprocess.PIPE, check=True).stdout)
    peer = run("sh", "-c", 'exec "$0" check metrics <"$1"', program("promtool"), file)
    for key, what in [("all", "every series"), ("mapped", "the series that the mappings name")]:
        seconds, series = own[key]
        speeds = f"{size / seconds:.0f} MB/s against promtool's {size / peer.seconds:.0f}"
        report(
            f"a page of {size:.0f} MB, {what} ({series})",
            f"{speeds}, {peer.seconds / seconds:.1f} times faster",
            size / seconds >= WANTED_SPEED,
        )
