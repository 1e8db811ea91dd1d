"""Where the guard's events go: its outlets and, under `serve --guard`, metrics, recordings and the console."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess

import pytest
from harness import FIXTURES, JITTOP, ROOT, document, jittop, pane, program, refusal, rows, wait_for
from harness.java import on_jdks, tool

TABLE = FIXTURES / "hotspot" / "memory-25.txt"
LOW = ["--compile-memory", "64M"]
FAST = ["--interval", "100ms"]


def read_events(file):
    """Its whole lines."""
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []


def await_event(file, kind):
    return wait_for(lambda: [event for event in read_events(file) if event["event"] == kind], f"{kind} in {file}")[0]


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def counts(server):
    text = server.request("/metrics").body.decode()
    return {
        kind: int(count) for kind, count in re.findall(r'^jittop_guard_events_total.*event="(.*)"} (\d+)', text, re.M)
    }


def recorded_end(recording):
    """The last sample, once the only target has ended in it."""

    def read():
        target = document("snapshot", recording, "--pane", "guard", "--at", "-0s")["targets"][0]
        return target if target["state"] == "gone" else None

    return wait_for(read, "the end in the recording")


@on_jdks(25)
def test_a_stop_reaches_every_outlet_of_a_server(jvm, serve, terminal, tmp_path, jdk):
    log, ran, recording = tmp_path / "events", tmp_path / "ran", tmp_path / "night.jittop"
    hook = write_script(tmp_path / "hook", f"cat >> {ran}")
    target = jvm(jdk, "Hog")
    server = serve(target, "--guard", *LOW, *FAST, "--log", log, "--exec", hook, "--record", recording)
    await_event(log, "guarding")
    assert counts(server).items() >= {"guarding": 1, "stopped": 0, "unheeded": 0}.items()
    url = [f"{server.url}#{target.pid}", *server.login]
    screen = (
        terminal(80, 24).start(*url).expect(r"\[v overview\]").press("2").expect(r"\[2 memstat\]").expect_no("guard")
    )

    target.send()
    stop = await_event(log, "stopped")
    assert (stop["pid"], stop["name"], stop["cause"]) == (target.pid, "Hog", "compile-memory")
    assert stop["method"].startswith("Hog::hog") and stop["growth"] >= 64 << 20
    assert await_event(ran, "stopped") == stop
    server.wait_to_print(f"jittop: {stop['time']} {target.pid} (Hog): ")
    assert counts(server)["stopped"] == 1
    screen.expect("guard-stop: .*Hog::hog").press("E").expect(r"\[E guard\]").expect(r"Z +stopped .*Hog::hog").quit()
    checked = document("check", *url, "--for", "100ms", status=3)["targets"][0]
    assert checked["id"] == stop["id"]
    assert ("guard-stop", stop["method"]) in [(alert["rule"], alert["subject"]) for alert in checked["alerts"]]

    target.process.kill()
    target.process.wait()
    last = recorded_end(recording)
    assert [row["event"] for row in last["panes"]["guard"]["rows"]] == ["ended", "stopped", "guarding"]
    assert f"guard-stop: {stop['method']}" in [mark["text"] for mark in last["recording"]["marks"]]
    assert counts(server).items() >= {"stopped": 1, "ended": 1}.items()
    terminal().start(recording).expect("Hog").press("E").expect("Z +guarding").quit()


@on_jdks(21)
@pytest.mark.slow
def test_a_server_guards_and_records_a_jvm_that_nobody_has_opened(serve, classes, tmp_path, jdk):
    own_pids = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if subprocess.run([*own_pids, "true"], capture_output=True).returncode:
        pytest.skip("needs a pid namespace")
    log, recording = tmp_path / "events", tmp_path / "night.jittop"
    hog = shlex.join([str(tool(jdk, "java")), "-XX:+PerfDisableSharedMem", "-cp", str(classes), "Hog"])
    scene = write_script(tmp_path / "scene", f'{JITTOP} "$@" &\n{hog} &\nread line; kill -9 $!; wait')
    confined = write_script(tmp_path / "confined", f'exec {shlex.join(own_pids)} {scene} "$@"')
    server = serve("--guard", "--dry-run", *LOW, *FAST, "--log", log, "--record", recording, program=confined)

    await_event(log, "would-stop")
    assert counts(server)["would-stop"] == 1
    wait_for(
        lambda: "guard-stop" in jittop("check", server.url, *server.login, "--for", "0.1", status=None).stdout, "it"
    )
    assert document("snapshot", server.url, *server.login)["targets"][0]["open"] is False
    assert rows(server.url, "guard", *server.login)[0]["event"] == "would-stop"
    server.send()
    assert recorded_end(recording)["panes"]["guard"]["rows"][0]["event"] == "ended"
    server.process.kill()


@on_jdks(11)
@pytest.mark.slow
def test_a_refused_stop_is_a_critical_alert(jvm, serve, jdk):
    """On JDK 11, Hog can stay under the level, since C2 gets half its memory from what C1 has just freed."""
    target = jvm(jdk, "Nest")
    server = serve(target, "--guard", *LOW, *FAST)
    target.send("first")
    firing = 'rule="guard-failed",subject="Nest::first[^"]*",severity="critical"'
    wait_for(lambda: re.search(firing, server.request("/metrics").body.decode()), "the alert")


@contextlib.contextmanager
def full_pipe():
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writing, b"\n" * 4096)
    os.set_blocking(writing, True)
    yield writing
    os.close(reading)
    os.close(writing)


@on_jdks(25)
@pytest.mark.slow
@pytest.mark.parametrize("working", ["--log", "--exec"])
def test_stuck_outlets_hold_up_neither_a_stop_nor_another_outlet_nor_the_end(jvm, tmp_path, jdk, working):
    events = tmp_path / "events"
    os.mkfifo(tmp_path / "unread")
    outlets = {
        "--log": ["--log", events, "--exec", write_script(tmp_path / "hangs", "exec sleep 600")],
        "--exec": ["--log", tmp_path / "unread", "--exec", write_script(tmp_path / "hook", f"cat >> {events}")],
    }
    target = jvm(jdk, "Hog")
    with full_pipe() as stuck:
        guard = subprocess.Popen([JITTOP, "guard", str(target), *LOW, *outlets[working]], stderr=stuck)
        try:
            await_event(events, "guarding")
            target.send()
            await_event(events, "stopped")
            target.end()
            await_event(events, "ended")
            assert guard.wait(60) == 0
        finally:
            guard.kill()
            guard.wait()


@on_jdks(25)
def test_a_full_disk_is_told_once(jvm, serve, jdk):
    target = jvm(jdk, "Idle")
    server = serve(target, "--guard", "--log", "/dev/full")
    server.wait_to_print("the log /dev/full is missing events: No space left on device")
    target.end()
    server.wait_to_print("it has ended")
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(60) == 0
    assert server.output().count("is missing events") == 1
    assert "the log /dev/full has missed 2 events" in server.output()


@on_jdks(25)
def test_a_file_beside_a_guarded_jvm_is_only_served(jvm, serve, jdk):
    server = serve(jvm(jdk, "Idle"), TABLE, "--guard")
    assert "not taken up" in pane(f"{server.url}#memory-25", "guard", *server.login)["reason"]


def test_without_a_guard_the_pane_says_how_to_get_one(serve):
    server = serve(TABLE)
    assert "jittop serve --guard" in pane(server.url, "guard", *server.login)["reason"]
    assert "jittop serve --guard" in pane(TABLE, "guard")["reason"]
    assert "guard" not in document("snapshot", server.url, *server.login)["targets"][0]["panes"]
    assert counts(server) == {}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--dry-run"], 2, "--dry-run goes with --guard"),
        (["--guard"], 2, "no TARGET is one"),
        (["--guard", "--compile-memory", "512"], 2, "needs a unit"),
        (["--guard", "--readonly"], 1, "readonly"),
        (["--guard", "--log", "/dev/null/log"], 1, "cannot open the log"),
        (["--guard", "--exec", "logger -t jittop"], 1, "put the command in a script"),
    ],
)
def test_a_server_does_not_start_with_a_guard_that_cannot_work(arguments, status, message):
    assert message in refusal("serve", TABLE, "--listen", "127.0.0.1:0", *arguments, status=status)


@pytest.mark.slow
def test_prometheus_alerts_on_a_stop_even_before_the_first_scrape(tmp_path):
    def series(target, values):
        return {"series": f'jittop_guard_events_total{{target="{target}",event="stopped"}}', "values": values}

    def firing(minute, *targets):
        samples = [{"labels": f'{{target="{target}"}}', "value": 1} for target in targets]
        expression = 'count by (target) (ALERTS{alertname="JitCompileStopped"})'
        return {"expr": expression, "eval_time": f"{minute}m", "exp_samples": samples}

    case = {
        "interval": "1m",
        "input_series": [series("quiet", "0x60"), series("later", "0x20 1x40"), series("at once", "_x20 1x40")],
        "promql_expr_test": [firing(10), firing(25, "later", "at once"), firing(50)],
    }
    file = tmp_path / "cases.yml"
    file.write_text(json.dumps({"rule_files": [str(ROOT / "share" / "jittop.rules.yml")], "tests": [case]}))
    result = subprocess.run([program("promtool"), "test", "rules", file], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
