"""libjittop-probe, its example, and the rings, savers and knobs that they fill."""

import mmap
import os
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, Stream, document, jittop, pane, refusal, rows, wait_for
from harness.java import on_jdks

EXAMPLE = BUILD / "tui" / "jittop-probe-example"


def segment_of(program):
    return next(Path("/dev/shm").glob(f"jittop-probe.{program.pid}.*"))


def histories(sample):
    return [row for row in sample["panes"]["rings"]["rows"] if row["kind"] == "overwrite"]


@pytest.fixture(scope="session")
def publisher(tmp_path_factory):
    """Built outside the checkout, against the installed library."""
    stage = tmp_path_factory.mktemp("stage")
    subprocess.run(
        ["meson", "install", "-C", ROOT / "build/default", "--no-rebuild", "--quiet", "--destdir", stage], check=True
    )
    package = next(stage.rglob("jittop-probe.pc"))
    environment = {**os.environ, "PKG_CONFIG_PATH": str(package.parent), "PKG_CONFIG_SYSROOT_DIR": str(stage)}
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "jittop-probe"], env=environment, text=True)
    library = package.parents[1]
    needed = re.findall(
        r"NEEDED.*\[(.*)\]", subprocess.check_output(["readelf", "-d", library / "libjittop-probe.so"], text=True)
    )
    assert needed == ["libc.so.6"]
    command = ["c++", "-Wall", "-Wextra", "-Werror", "-pthread", ROOT / "tests/workloads/publisher.cpp", *flags.split()]
    subprocess.run([*command, f"-Wl,-rpath,{library}", "-o", stage / "publisher"], check=True)
    return stage / "publisher"


def test_a_program_built_with_pkg_config_is_listed_and_its_rings_come_and_go(spawn, publisher):
    program = spawn(publisher)
    found = next(target for target in document("list")["targets"] if target["pid"] == program.pid)
    assert (found["name"], found["runtime"], found["version"]) == ("publisher", "probe", "1.2")
    path = segment_of(program)
    assert path.stat().st_mode & 0o777 == 0o600
    (queue,) = rows(program, "rings")
    assert [queue[key] for key in ("kind", "used", "high_water", "lost", "occupancy")] == ["queue", 95, 99, 7, 0.95]
    assert document("snapshot", program)["targets"][0]["alerts"][0]["rule"] == "ring-full"
    program.send()
    wait_for(lambda: [row["laps"] for row in rows(program, "rings", "--filter", "thread")] == [2] * 300, "300 rings")
    program.send()
    wait_for(lambda: len(rows(program, "rings")) == 1, "them to go")
    program.process.stdin.close()
    assert program.process.wait() == 0 and not path.exists()


def test_a_request_stays_pending_until_the_program_answers(spawn, publisher):
    program = spawn(publisher)
    assert "not acknowledged" in refusal("knob", "set", program, "ignored", "7", "--timeout", "100ms")
    assert "takes 1 to 10" in refusal("knob", "set", program, "ignored", "11")
    assert "it has ignored" in refusal("knob", "set", program, "other", "1")
    assert "not a count" in refusal("knob", "set", program, "ignored", "soon", status=2)
    assert "--readonly" in refusal("knob", "set", program, "ignored", "2", "--readonly")
    (knob,) = document("knob", "list", program)["targets"][0]["panes"]["knobs"]["rows"]
    assert (knob["value"], knob["requested"], knob["state"]) == (5, 7, "pending")


@pytest.mark.parametrize(
    "obstacle",
    [
        "export JITTOP_PROBE=off",
        "ulimit -f 100",
        "mount -t tmpfs -o ro none /dev/shm",
        "mount -t tmpfs -o size=4k none /dev/shm",
    ],
)
def test_the_program_runs_on_without_its_segment(spawn, publisher, obstacle):
    wrapper = ["unshare", "--mount"] if "mount" in obstacle else []
    if wrapper and subprocess.run([*wrapper, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    program = spawn(*wrapper, "sh", "-c", f'{obstacle} && exec "$0"', publisher)
    assert ("READY 0" in program.output()) == ("size=4k" in obstacle)
    program.process.communicate(b"start\nend\n")
    assert program.process.returncode == 0


def test_retention_is_true_and_the_size_for_a_wanted_one_is_told(spawn):
    example = spawn(EXAMPLE, 100000, 3)
    with Stream(example, "--pane", "rings", "--retention", "10s") as stream:
        rings = next(
            histories(sample) for sample in stream if min((row["laps"] for row in histories(sample)), default=0) >= 1
        )
        assert "ring-retention" in {alert["rule"] for alert in stream.last["alerts"]}
    assert len(rings) == 3
    for ring in rings:
        assert ring["retention"] == pytest.approx(262144 / 100000, rel=0.1)
        assert ring["needed"] == pytest.approx(10 * 100000 * 16 / 15, rel=0.1)
        assert ring["needed_memory"] == 3 * 8 * ring["needed"]
    parts = rows(example, "rings", "--detail", "--filter", "worker")[0]["detail"]["parts"]["rows"]
    filling = next(part for part in parts if part["state"] == "filling")
    assert [part["epoch"] for part in parts] == [filling["epoch"] - (index > filling["part"]) for index in range(16)]


@pytest.mark.slow
def test_a_larger_ring_by_key_stops_the_lost_lookups(spawn, terminal):
    example = spawn(EXAMPLE, 400000, 2)
    with Stream(example, "--pane", "rings") as stream:
        stream.until("rings", lambda row: row["kind"] == "overwrite" and row["lost"] > 20)
        screen = (
            terminal().start(example, "--pane", "rings").expect(r"^> .*history of worker").expect(r"epochs .*\[\d+\]")
        )
        screen.press("t").type("3").press("Enter").expect("To hold the wanted 3s")
        screen.press("c").expect(r"Enter takes [12]\d{6}").press("Enter", "y").expect("Done: set history-size")
        start = next(histories(sample) for sample in stream if all(row["capacity"] > 1e6 for row in histories(sample)))
        lookups, lost = (sum(row[key] for row in start) for key in ("lookups", "lost"))
        end = next(
            histories(sample) for sample in stream if sum(row["lookups"] for row in histories(sample)) > lookups + 800
        )
    assert sum(row["lost"] for row in end) == lost
    screen.press("u").expect("y confirms").press("y").expect("Done: set history-size to 262144").quit()


@pytest.mark.slow
def test_a_longer_period_by_key_lowers_the_wake_up_rate(spawn, terminal):
    example = spawn(EXAMPLE, 1000)
    with Stream(example, "--pane", "savers") as stream:
        first = stream.last["panes"]["savers"]
        assert first["rows"][0]["basis"] == "lifetime" and "lifetime" in first["partial"]
        before = stream.until("savers", lambda row: row["wakeups"] >= 15 and row["basis"] == "live")
        assert 0 < before["fruitless"] < 1 and before["bytes_written"] > 0 and before["notifications"] > 100
        assert "saver-churn" in {alert["rule"] for alert in stream.last["alerts"]}
    screen = terminal().start(example, "--pane", "savers").expect("profile saver")
    screen.press("+", "y").expect("set save-period to 300ms").press("c").type("1s").press("Enter", "y").expect(
        "save-period to 1s"
    )
    with Stream(example, "--pane", "savers") as stream:
        count = stream.last["panes"]["savers"]["rows"][0]["wakeups"]
        after = stream.until("savers", lambda row: row["wakeups"] >= count + 3 and row["basis"] == "live")
    assert after["period"] == 1 and after["wakeup_rate"] < before["wakeup_rate"] / 2
    jittop("knob", "set", example, "max-notifications", "20")
    wait_for(lambda: rows(example, "savers")[0]["hot_spikes"], "a hot spike")


def test_a_jobs_ceiling_by_key(spawn, terminal):
    example = spawn(EXAMPLE, 1000)
    screen = terminal().start(example, "--pane", "memstat").expect(r"^> +[\d.]+M .* job .*call graph of a batch")
    screen.press("c").type("1M").press("Enter", "y").expect(r"oom .* 1.0M +call graph of a batch").quit()
    job = rows(example, "memstat", "--detail")[0]
    assert job["ceiling"] == 1 << 20 < job["last"] < 1.1 * (1 << 20) and job["hits"] >= 1
    assert sum(arena["bytes"] for arena in job["detail"]["arenas"]["rows"]) == job["peak"]


def test_the_demo_runs_on_the_example_alone_without_java(terminal):
    screen = terminal().start("demo", environment="JITTOP_JAVA_HOME=/nonexistent").expect("history of worker")
    pid = re.search(r"jittop +(\d+)", screen.screen())[1]
    screen.press("7").expect("profile saver").quit()
    assert not Path(f"/proc/{pid}").exists() and not list(Path("/dev/shm").glob(f"jittop-probe.{pid}.*"))


# Written from docs/probe-format.md alone. It also stands for format 1, which every later release must read.
FOREIGN_WRITER = """
import mmap, os, struct, sys
path = f"/dev/shm/jittop-probe.{os.getpid()}.python"
fd = os.open(path + "-draft", os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
os.ftruncate(fd, 8 * 1024)
memory = mmap.mmap(fd, 0)
def put(record, word, *values):
    data = values[0].encode() if isinstance(values[0], str) else struct.pack(f"={len(values)}Q", *values)
    memory[record * 1024 + word * 8 : record * 1024 + word * 8 + len(data)] = data
put(0, 0, "JTPROBE"); put(0, 1, 1, os.getpid(), 4); put(0, 8, "snake")
put(1, 1, 5, 1); put(1, 8, "period"); put(1, 32, 2, 10, 9000, 1500)
put(2, 1, 1, 2); put(2, 8, "ring"); put(2, 32, 250); put(2, 48, 40, 10); put(2, 56, 2, 100, 8)
put(3, 1, 2, 3, 1); put(3, 8, "saver"); put(3, 32, 50, 2, 8, 3 * 10**9, 2, 5, 1, 4096, 10**6)
put(4, 1, 4, 4); put(4, 8, "job"); put(4, 32, 10, 70, 3, 0, 1); put(4, 64, "nodes"); put(4, 68, 70)
os.rename(path + "-draft", path)
print("READY", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def foreign(spawn):
    program = spawn(sys.executable, "-c", FOREIGN_WRITER)
    path = segment_of(program)
    yield program
    path.unlink(missing_ok=True)


def test_a_segment_written_from_the_documentation(foreign):
    panes = document("snapshot", foreign)["targets"][0]["panes"]
    ring, saver, job = (panes[name]["rows"][0] for name in ("rings", "savers", "memstat"))
    assert [ring[key] for key in ("name", "used", "laps", "lost", "loss", "memory")] == ["ring", 100, 2, 10, 0.25, 800]
    assert [saver[key] for key in ("wakeups", "writes", "fruitless", "sleep", "period")] == [8, 2, 0.75, 3, 1.5]
    assert [job[key] for key in ("method", "peak", "last", "count", "result")] == ["job", 70, 10, 3, "ok"]


def test_a_segment_that_is_corrupt_newer_or_cut_cannot_crash_jittop(foreign):
    path = segment_of(foreign)
    original = path.read_bytes()
    chance = random.Random(1)
    with path.open("r+b", buffering=0) as file, Stream(foreign, "--detail", interval="50ms") as stream:
        for _ in range(30):
            for _ in range(300):
                os.pwrite(
                    file.fileno(),
                    struct.pack("=Q", chance.choice([0, 2, 4, 5, 2**64 - 1, chance.getrandbits(64)])),
                    chance.randrange(128, 640) * 8,
                )
                file.truncate(chance.choice([0, 1024, 4096]))
                os.pwrite(file.fileno(), original[:1024] + chance.randbytes(len(original) - 1024), 0)
            with mmap.mmap(file.fileno(), 0) as memory:
                for record in range(1, 5):
                    struct.pack_into("=QQ", memory, record * 1024, 0, chance.randrange(1, 6))
            next(stream)
        for content, words in [
            (original[:100], "cut short"),
            (b"x" * 8192, "corrupt"),
            (original[:8] + b"\2" + original[9:], "format 2"),
        ]:
            path.write_bytes(content)
            assert words in refusal("snapshot", foreign, "--pane", "rings")


def test_a_killed_programs_segment_is_ignored_and_swept_up(spawn):
    dead = spawn(EXAMPLE)
    path = segment_of(dead)
    dead.process.kill()
    dead.process.wait()
    sleeper = spawn("sleep", "600", ready=None)
    stale = path.with_name(f"jittop-probe.{sleeper.pid}.stale")
    stale.write_bytes(path.read_bytes())
    assert "no probe" in refusal("snapshot", sleeper)
    stale.unlink()
    spawn(EXAMPLE)
    assert not path.exists()


@on_jdks(11, 17, 21, 25, newer=True)
def test_hotspots_compile_ring_laps_fast_under_a_storm(jvm, jdk):
    target = jvm(jdk, "DeoptStorm", arguments=["600"])
    with Stream(target, "--pane", "rings") as stream:
        ring = stream.until("rings", lambda row: row["name"] == "Compilation events" and (row["retention"] or 9) < 0.5)
    assert (ring["capacity"], ring["used"], ring["kind"], ring["laps"]) == (20, 20, "overwrite", None)
    larger = jvm(jdk, "Idle", "-XX:+UnlockDiagnosticVMOptions", "-XX:LogEventsBufferEntries=500")
    assert rows(larger, "rings", "--filter", "Compilation")[0]["capacity"] == 500


def test_io_uring_queues(spawn):
    program = spawn(BUILD / "tests" / "uring_user")
    if "without" in program.output():
        pytest.skip("this kernel allows no io_uring")
    table = pane(program, "rings")
    assert {(row["name"].split()[-1], row["capacity"], row["used"]) for row in table["rows"]} == {
        ("submissions", 8, 0),
        ("completions", 16, 5),
    }


def test_a_busy_io_uring_keeps_its_rows(spawn):
    program = spawn(BUILD / "tests" / "uring_user", "busy")
    if "without" in program.output():
        pytest.skip("this kernel allows no io_uring")
    with Stream(program, "--pane", "rings", interval="50ms") as stream:
        tables = [next(stream)["panes"]["rings"] for _ in range(30)]
        stream.until("rings", lambda row: row["capacity"] == 1024 and row["rate"])
    assert {(table["state"], len(table["rows"])) for table in tables} == {("ok", 2)}
