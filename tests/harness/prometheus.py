"""A real Prometheus on loopback, and made-up JVMs that it scrapes from a stand-in or finds in its storage."""

import json
import subprocess
import time
import urllib.parse
from collections import defaultdict
from dataclasses import dataclass, field

from harness import MIB, program, wait_for
from harness.java import Program
from harness.web import READ_TOKEN, StandIn, free_port, request

CODE_HEAPS = {
    "CodeHeap 'non-nmethods'": 8 * MIB,
    "CodeHeap 'profiled nmethods'": 116 * MIB,
    "CodeHeap 'non-profiled nmethods'": 116 * MIB,
}
OTHER_POOLS = {"G1 Eden Space": "heap", "G1 Old Gen": "heap", "G1 Survivor Space": "heap", "Metaspace": "nonheap"}


def job(name, *targets, labels=None, **settings):
    """A scrape job. A target is a port of this machine."""
    group = {"targets": [f"127.0.0.1:{port}" for port in targets], "labels": labels or {}}
    return {"job_name": name, "static_configs": [group], **settings}


def jittop_job(*servers, name="jittop", **settings):
    """A job that scrapes these `jittop serve`s."""
    return job(name, *(server.port for server in servers), authorization={"credentials": READ_TOKEN}, **settings)


class Prometheus(Program):
    """It scrapes for the first time some 5 s after its start. Data from `backfill` is there at once."""

    def __init__(self, directory, jobs=(), interval="500ms", options=()):
        directory.mkdir(parents=True, exist_ok=True)
        config = directory / "prometheus.yml"
        self.query_log = directory / "queries.log"
        general = {"scrape_interval": interval, "query_log_file": str(self.query_log)}
        config.write_text(json.dumps({"global": general, "scrape_configs": list(jobs)}))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        command = [
            program("prometheus"),
            f"--config.file={config}",
            f"--storage.tsdb.path={directory / 'tsdb'}",
            f"--web.listen-address=127.0.0.1:{self.port}",
            *options,
        ]
        super().__init__(command, directory / "prometheus.log", ready="ready to receive")

    def query(self, expression):
        reply = request(self.port, f"/api/v1/query?query={urllib.parse.quote(expression)}", token=None)
        assert reply.status == 200, reply.body
        return json.loads(reply.body)["data"]["result"]

    def queries(self):
        """All that it has been asked so far."""
        return [json.loads(line)["params"]["query"] for line in self.query_log.read_text().splitlines()]

    def wait_for(self, expression, series=1):
        """Waits until a query gives so many series."""
        wait_for(lambda: len(self.query(expression)) >= series, f"{series} series of {expression}")


@dataclass
class MadeUp:
    """A JVM that is only figures. `series(now)` gives (name, labels, value) for each of them."""

    instance: str
    job: str = "shop"
    labels: dict = field(default_factory=dict)  # more of those that a scrape adds
    started: float = field(default_factory=lambda: time.time() // 1 - 7200)
    cpu: float = 0.5  # cores
    compile_time: float = 0.01  # seconds a second
    code_cache: float = 0.25  # the share of each heap that is in use
    rss: int = 512 * MIB
    version: str = "21.0.5"
    down_since: float = float("inf")  # from then on `backfill` writes only up == 0
    gone_since: float = float("inf")  # and from then on nothing
    more: list = field(default_factory=list)  # further series; a value may be a function of the time

    def own_labels(self):
        return {"job": self.job, "instance": self.instance, **self.labels}

    def series(self, now):
        yield from self.figures(now - self.started)
        for name, labels, value in self.more:
            yield name, labels, value(now) if callable(value) else value


@dataclass
class Micrometer(MadeUp):
    queued: int = 0  # of an executor's 100

    def figures(self, uptime):
        runtime = {"runtime": "OpenJDK Runtime Environment", "vendor": "Eclipse Adoptium"}
        yield "jvm_info", {**runtime, "version": f"{self.version}+11-LTS"}, 1
        yield "process_start_time_seconds", {}, self.started
        yield "process_uptime_seconds", {}, uptime
        yield "process_cpu_time_ns_total", {}, uptime * self.cpu * 1e9
        yield "process_cpu_usage", {}, self.cpu / 4
        yield "system_cpu_count", {}, 4
        compiler = {"compiler": "HotSpot 64-Bit Tiered Compilers"}
        yield "jvm_compilation_time_ms_total", compiler, uptime * self.compile_time * 1000
        for heap, size in CODE_HEAPS.items():
            yield "jvm_memory_used_bytes", {"area": "nonheap", "id": heap}, int(size * self.code_cache)
            yield "jvm_memory_max_bytes", {"area": "nonheap", "id": heap}, size
        for pool, area in OTHER_POOLS.items():
            yield "jvm_memory_used_bytes", {"area": area, "id": pool}, 64 * MIB
            yield "jvm_memory_max_bytes", {"area": area, "id": pool}, -1
        executor = {"name": "applicationTaskExecutor"}
        yield "executor_queued_tasks", executor, self.queued
        yield "executor_queue_remaining_tasks", executor, 100 - self.queued
        yield "executor_completed_tasks_total", executor, int(uptime * 20)


@dataclass
class JmxExporter(MadeUp):
    def figures(self, uptime):
        runtime = {"runtime": "OpenJDK Runtime Environment", "vendor": "Eclipse Adoptium"}
        yield "jvm_runtime_info", {**runtime, "version": f"{self.version}+11-LTS"}, 1
        yield "process_start_time_seconds", {}, self.started
        yield "process_cpu_seconds_total", {}, uptime * self.cpu
        yield "process_resident_memory_bytes", {}, self.rss
        yield "jvm_compilation_time_seconds_total", {}, uptime * self.compile_time
        for heap, size in CODE_HEAPS.items():
            yield "jvm_memory_pool_used_bytes", {"pool": heap}, int(size * self.code_cache)
            yield "jvm_memory_pool_max_bytes", {"pool": heap}, size
        for pool in OTHER_POOLS:
            yield "jvm_memory_pool_used_bytes", {"pool": pool}, 64 * MIB
            yield "jvm_memory_pool_max_bytes", {"pool": pool}, -1


@dataclass
class Served(MadeUp):
    """One that a `jittop serve` watches. Several can share an instance."""

    job: str = "jittop"
    name: str = "com.acme.Shop"
    pid: int = 4242
    id: str = ""
    runtime: str = "hotspot"
    verdict: str | None = "clear"  # None where its server has not opened it
    alerts: list = field(default_factory=list)  # of (rule, subject, severity)

    def figures(self, uptime):
        who = {"target": self.name, "pid": str(self.pid), "target_id": self.id or f"{self.instance}-{self.pid}"}
        is_open = "true" if self.verdict else "false"
        yield "jittop_target_up", who, 1
        yield "jittop_target_info", {**who, "runtime": self.runtime, "version": self.version, "open": is_open}, 1
        if self.verdict:
            yield "jittop_verdict", {**who, "verdict": self.verdict}, 1
        for rule, subject, severity in self.alerts:
            yield "jittop_alert_firing", {**who, "rule": rule, "subject": subject, "severity": severity}, 1
        figures = {
            "uptime_seconds": uptime // 1,
            "cpu_ratio": self.cpu,
            "jit_cpu_ratio": self.compile_time,
            "compiles_total": uptime * 2 // 1,
            "compile_rate_per_second": 2,
            "recent_rate_per_second": 2,
            "calm_seconds": 600,
            "failed_compiles_total": 0,
            "rss_bytes": self.rss,
            "memory_limit_bytes": 2048 * MIB,
            "headroom_bytes": 2048 * MIB - self.rss,
            "code_cache_ratio": self.code_cache,
            "armed": 0,
            "memory": 1,
            "frozen": 0,
        }
        for name, value in figures.items():
            yield f"jittop_targets_{name}", who, value
        for heap, size in CODE_HEAPS.items():
            yield "jittop_codecache_used_bytes", {**who, "heap": heap}, int(size * self.code_cache)
            yield "jittop_codecache_size_bytes", {**who, "heap": heap}, size


def series_text(name, labels):
    def quoted(value):
        return value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")

    return name + "{" + ",".join(f'{label}="{quoted(value)}"' for label, value in labels.items()) + "}"


def page(*jvms):
    """What one instance serves now."""
    lines = (
        f"{series_text(name, labels)} {value}\n" for jvm in jvms for name, labels, value in jvm.series(time.time())
    )
    return "".join(sorted(lines)).encode()


class Exporter(StandIn):
    """Serves the page of each instance among `jvms` at a path of its own. A test may change them at any time."""

    def __init__(self, jvms):
        self.instances = defaultdict(list)
        for jvm in jvms:
            self.instances[json.dumps(jvm.own_labels())].append(jvm)
        super().__init__(self.serve)

    def serve(self, handler):
        jvms = list(self.instances.values())[int(handler.path.strip("/"))]
        if time.time() >= jvms[0].down_since:
            handler.reply(b"down", status=503)
        else:
            handler.reply(page(*jvms), **{"Content-Type": "text/plain; version=0.0.4"})

    def job(self):
        address = f"127.0.0.1:{self.server_port}"
        groups = [
            {"targets": [address], "labels": {**jvms[0].own_labels(), "__metrics_path__": f"/{index}"}}
            for index, jvms in enumerate(self.instances.values())
        ]
        return {"job_name": "made-up", "static_configs": groups}


def backfill(directory, jvms, step=15, past=300, future=600):
    """Gives the Prometheus that will start in `directory` a scrape of these JVMs every `step` seconds.

    The scrapes go on into the future, so they stay fresh for that long. Such a Prometheus can scrape nothing itself.
    """
    now = int(time.time())
    moments = range(now - past, now + future + 1, step)
    directory.mkdir(parents=True, exist_ok=True)
    source = directory / "backfill.txt"
    scraped = set()
    with source.open("w") as output:
        for jvm in jvms:
            own = jvm.own_labels()
            is_first = json.dumps(own) not in scraped
            scraped.add(json.dumps(own))
            for moment in moments:
                is_up = moment < jvm.down_since
                if moment >= jvm.gone_since:
                    break
                if is_first:
                    output.write(f"{series_text('up', own)} {int(is_up)} {moment}\n")
                for name, labels, value in jvm.series(moment) if is_up and moment >= jvm.started else ():
                    output.write(f"{series_text(name, {**own, **labels})} {value} {moment}\n")
        output.write("# EOF\n")
    command = [program("promtool"), "tsdb", "create-blocks-from", "openmetrics", source, directory / "tsdb"]
    subprocess.run(command, check=True, capture_output=True)
    source.unlink()
