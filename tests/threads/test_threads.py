"""jittop itself under ThreadSanitizer, in scenes that make its threads meet. Any report fails the test."""

import gzip
import json
import os
import shlex
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import FIXTURES, THREADS_BUILD, THREADS_ENVIRONMENT, document, wait_for
from harness.guarding import EventLog
from harness.java import any_jdk

pytestmark = pytest.mark.unhurried

TABLE = FIXTURES / "hotspot" / "memory-25.txt"
FAST = ["--interval", "50ms"]


@pytest.fixture
def checked(tmp_path):
    """A script that runs that build. Its reports go to files, since the console owns its standard error."""
    environment = {**THREADS_ENVIRONMENT}
    environment["TSAN_OPTIONS"] += f" log_path={tmp_path}/race"
    settings = [f"{name}={value}" for name, value in environment.items()]
    command = shlex.join(["env", *settings, "setarch", "-R", str(THREADS_BUILD / "tui" / "jittop")])
    script = tmp_path / "jittop"
    script.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    script.chmod(0o755)
    yield str(script)
    reports = "".join(report.read_text() for report in tmp_path.glob("race.*"))
    if reports:
        pytest.fail(reports, pytrace=False)


def stop(program):
    """The way out frees what the threads shared, so it is checked too."""
    program.process.send_signal(signal.SIGINT)
    assert program.process.wait(60) == 0, program.output()


def count_samples(file):
    return document("snapshot", file, "--pane", "targets")["targets"][0]["recording"]["samples"] if file.exists() else 0


@pytest.mark.parametrize("shared", ["number", "array", "table", "row"])
def test_a_planted_race_is_reported_and_a_lock_ends_it(shared):
    def run(locking):
        command = ["setarch", "-R", THREADS_BUILD / "tests" / "planted", shared, locking]
        return subprocess.run(command, capture_output=True, text=True, env={**os.environ, **THREADS_ENVIRONMENT})

    unlocked, locked = run("unlocked"), run("locked")
    assert unlocked.returncode != 0 and "ThreadSanitizer: data race" in unlocked.stderr
    assert (locked.returncode, locked.stderr) == (0, "")


def test_serve_with_many_clients_and_actions(checked, jvm, serve, tmp_path):
    target = jvm(any_jdk(), "DeoptStorm", arguments=[300])
    server = serve(target, TABLE, *FAST, "--allow-changes", "--record", tmp_path / "out.jittop", program=checked)

    def read(path):
        for _ in range(10):
            assert server.request(path).status == 200

    def change(action, **arguments):
        server.json("/v1/actions", {"target": str(target.pid), "action": action, "arguments": arguments})

    paths = ["/metrics", "/v1/snapshot", "/v1/snapshot?pane=deopts,methods&detail=first", "/v1/snapshot?filter=batch"]
    with ThreadPoolExecutor(8) as clients:
        calls = [clients.submit(read, path) for path in paths]
        calls += [clients.submit(change, "ceiling.set", pattern=f"a.B::m{i}", nodes=9000) for i in range(2)]
        calls += [clients.submit(change, "deopts.trace")]
        for call in calls:
            call.result()
    stop(server)


def test_record_while_a_target_ends(checked, jvm, spawn, tmp_path):
    staying, leaving = jvm(any_jdk(), "Idle"), jvm(any_jdk(), "Idle")
    file = tmp_path / "out.jittop"
    recorder = spawn(checked, "record", staying, leaving, *FAST, "--output", file, ready=None)
    wait_for(lambda: count_samples(file) > 5, "samples")
    leaving.end()
    before = count_samples(file)
    wait_for(lambda: count_samples(file) > before + 5, "more samples")
    stop(recorder)


def test_the_console_traces_saves_and_quits(checked, jvm, terminal, tmp_path):
    target = jvm(any_jdk(), "DeoptStorm", arguments=[300])
    screen = terminal().start(target, *FAST, "--pane", "deopts", program=checked).expect("sampling traps")
    screen.press("e").expect("start the trace of compiles").press("y").expect("Counting every")
    screen.expect("DeoptStorm::batch").press("S").type(f"{tmp_path}/saved\n").expect("Saved").quit()


def test_a_one_off_on_several_targets(checked, jvm):
    targets = [jvm(any_jdk(), "Idle"), jvm(any_jdk(), "Idle"), TABLE]
    command = [checked, "snapshot", *map(str, targets), *FAST, "--count", "3", "--format", "json"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, timeout=90).stdout
    assert [len(json.loads(line)["targets"]) for line in printed.splitlines()] == [3, 3, 3]


def test_a_packed_file_and_a_cut_one(checked, tmp_path):
    packed = gzip.compress("".join(f"{n:7} {n:4}       3       a.B::m{n} (30 bytes)\n" for n in range(30000)).encode())
    for name, content in [("whole", packed), ("cut", packed[: len(packed) // 2])]:
        (tmp_path / name).write_bytes(content)
    command = [checked, "check", tmp_path / "whole", tmp_path / "cut"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, timeout=90).stdout
    assert "whole: no alert" in printed and "cut: read only in part" in printed


@pytest.mark.slow
def test_a_name_is_followed_across_a_restart(checked, jvm, spawn, tmp_path, unique_main):
    file = tmp_path / "out.jittop"
    recorder = spawn(checked, "record", f"name:{unique_main.name}", *FAST, "--output", file, ready="waiting")

    def last_pids():
        return [each["pid"] for each in document("snapshot", file)["targets"]] if file.exists() else []

    for _ in range(2):
        target = jvm(any_jdk(), unique_main)
        wait_for(lambda pid=target.pid: pid in last_pids(), "the JVM to be recorded")
        target.end()
    stop(recorder)


@pytest.mark.slow
def test_a_console_changes_a_served_target_and_undoes_it(checked, jvm, serve, terminal):
    server = serve(jvm(any_jdk(), "Idle"), *FAST, "--allow-changes", program=checked)
    screen = terminal().start(server.url, *server.login, *FAST, "--pane", "limits", program=checked)
    screen.expect("No ceiling is in force").press("c").type("9000n a.B::c\n").expect("y confirms")
    screen.press("y").expect("Done: set a").expect("nodes +9000")
    screen.press("u").expect("y confirms").press("y").expect("No ceiling is in force")
    stop(server)
    screen.expect("NO CONNECTION").quit()


@pytest.mark.slow
def test_the_console_records_a_flight_and_outlives_its_target(checked, jvm, terminal):
    target = jvm(any_jdk(17), "Busy", arguments=[300])
    screen = terminal(100, 40).start(target, *FAST, "--pane", "profile", program=checked).expect("adds callers")
    screen.press("e").expect("start a flight recording").press("y").expect("TOTAL", timeout=90).expect("Busy::large")
    target.end()
    screen.expect("GONE").quit()


@pytest.mark.slow
def test_the_console_replays(checked, terminal):
    screen = terminal(100, 30).start(FIXTURES / "recordings" / "version-1.jittop", program=checked).expect("paused")
    screen.press("[", "[").expect(" 1/").press("p").expect(r"playing .* [2-5]/").quit()


@pytest.mark.slow
def test_serve_with_a_guard_and_its_outlets(checked, jvm, serve, tmp_path):
    target = jvm(any_jdk(17), "Hog")
    outlets = ["--log", tmp_path / "events", "--exec", "cat", "--record", tmp_path / "out.jittop"]
    server = serve(target, *FAST, "--guard", "--compile-memory", "64M", *outlets, program=checked)

    def shows(path, text):
        return text in server.request(path).body.decode()

    target.send()
    wait_for(lambda: shows("/metrics", 'rule="guard-'), "the guard's alert")
    target.end()
    wait_for(lambda: shows("/v1/snapshot?pane=guard", '"event":"ended"'), "the last event")
    stop(server)


@pytest.mark.slow
def test_the_guard_stops_remembers_and_excludes(checked, jvm, spawn, tmp_path):
    log = EventLog(tmp_path)
    for event in ["stopped", "ceiling"]:
        target = jvm(any_jdk(17), "Hog")
        guard = spawn(checked, "guard", target, "--compile-memory", "64M", "--log", log.path, ready="guarding")
        if event == "stopped":
            target.send()
        assert log.wait(event)["method"] == "Hog::hog"
        target.end()
        assert guard.process.wait(60) == 0, guard.output()
