"""Traces and flight recordings in a JVM that is short of disk or memory, and switching them off under difficulties."""

import contextlib
import fcntl
import functools
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import JITTOP, MIB, Stream, as_root, jittop, mishaps, pane, refusal, wait_for
from harness.java import any_jdk, on_jdks

PROFILE = ["--pane", "profile", "--exact"]
FRAGILE = "-XX:+ExitOnOutOfMemoryError"


def fill(folder, leaving=0):
    about = os.statvfs(folder)
    with (folder / "filler").open("wb", buffering=0) as filler, contextlib.suppress(OSError):
        os.posix_fallocate(filler.fileno(), 0, about.f_bavail * about.f_frsize - leaving - MIB)
        filler.seek(0, os.SEEK_END)
        filler.write(bytes(MIB))


def has_recorder(target):
    return any("JFR" in path.read_text() for path in Path(f"/proc/{target.pid}/task").glob("*/comm"))


def recompiles(sample):
    return sum(row["count"] for row in sample["panes"]["deopts"]["rows"])


def is_traced(target):
    return "jittop_trace" in target.jcmd("VM.log", "list")


@as_root
@on_jdks(17, 25)
def test_a_nearly_full_tmp_is_refused_a_recording_and_a_trace(confined, jdk):
    target = confined(jdk, "Idle", tmp="size=64m")
    fill(target.tmp, leaving=64 << 10)
    assert "/tmp has 64K free, and a flight recording needs 48M" in refusal("snapshot", target, *PROFILE)
    assert "the trace of compiles needs 24M" in refusal("check", target, "--trace", "--for", "1s")
    assert not has_recorder(target)
    target.assert_unharmed()


@as_root
@pytest.mark.parametrize(
    ("flag", "setup", "cause"),
    [
        ("-Djava.io.tmpdir=/srv", "mount -t tmpfs -o size=1m none /srv", "/srv has 1.0M free"),
        ("-XX:FlightRecorderOptions=repository=/srv/new", "mount -t tmpfs -o size=1m none /srv", "/srv/new"),
        ("-Djava.io.tmpdir=/srv", "mount -t tmpfs -o ro none /srv", "/srv is read-only"),
        ("-Djava.io.tmpdir=/srv", "mount -t tmpfs -o nr_inodes=3 none /srv", "out of inodes"),
        ("-Dnothing=0", "ulimit -f 200", "ulimit -f"),
        ("-XX:MaxMetaspaceSize=3m", ":", "metaspace has only"),
    ],
)
def test_room_is_judged_where_the_jvm_would_need_it(confined, flag, setup, cause):
    target = confined(any_jdk(17), "Idle", flag, FRAGILE, setup=setup)
    assert cause in refusal("snapshot", target, *PROFILE)
    target.assert_unharmed()


@on_jdks(25)
@pytest.mark.parametrize(
    "collector", ["G1", "Serial", *(pytest.param(name, marks=pytest.mark.slow) for name in ["Parallel", "Z"])]
)
def test_a_nearly_full_heap_is_refused_a_recording(jvm, jdk, collector):
    flags = ["-Xmx128m", f"-XX:+Use{collector}GC", FRAGILE]
    target = jvm(jdk, "Crowded", *flags, arguments=[6 if collector == "G1" else 16])
    assert "heap has only" in refusal("snapshot", target, *PROFILE) and not has_recorder(target)
    target.assert_unharmed()


@on_jdks(25)
def test_a_large_survivor_space_is_not_free_heap(jvm, jdk):
    flags = ["-Xmx256m", "-Xmn200m", "-XX:SurvivorRatio=1", "-XX:+UseSerialGC", FRAGILE]
    target = jvm(jdk, "Crowded", *flags, arguments=[72])  # a survivor space is 66M of that
    assert "heap has only" in refusal("snapshot", target, *PROFILE)
    target.assert_unharmed()


@on_jdks(17, 25, quick=17)
@pytest.mark.parametrize(
    ("limit", "pool", "cause"),
    [
        ("MaxMetaspaceSize", "Metaspace", "metaspace has only"),
        ("CompressedClassSpaceSize", "Compressed Class Space", "class space has only"),
    ],
)
def test_a_jvm_with_no_room_for_classes_is_refused_and_made_to_load_none(jvm, jdk, tmp_path, limit, pool, cause):
    log = tmp_path / "classes.log"
    target = jvm(jdk, "ClassHoarder", f"-XX:{limit}=16m", f"-Xlog:class+load:{log}", FRAGILE, arguments=[pool])
    target.assert_unharmed()
    loaded = log.stat().st_size
    assert cause in refusal("snapshot", target, *PROFILE) and log.stat().st_size == loaded
    target.assert_unharmed()


@as_root
@on_jdks(17, 21, 25)
def test_a_recording_fits_the_room_and_ends_when_that_is_taken(confined, spawn, jdk):
    """The disk fills at once, and no sample is due for an hour."""
    target = confined(jdk, "Busy", tmp="size=81m", arguments=[120])
    client = spawn(JITTOP, "snapshot", target, *PROFILE, "--count", "0", "--interval", "1h", ready="start a flight")
    assert "keeps the latest 20M" in client.output()
    [repository] = target.tmp.glob("2*")
    fill(target.tmp)
    wait_for(lambda: not repository.exists() or not target.alive(), "the recording to end")
    client.end()
    # jittop may look while the filler is still growing.
    assert f"ended a flight recording, since the JVM's /tmp/{repository.name} has " in client.output()
    assert target.alive() and target.output() == "READY\n"


@as_root
@pytest.mark.slow
@on_jdks(25)
def test_a_full_disk_is_survived_until_jittop_can_act(confined, spawn, jdk):
    target = confined(jdk, "Busy", tmp="size=64m", arguments=[120])
    client = spawn(JITTOP, "snapshot", target, *PROFILE, "--count", "0", ready="start a flight")
    client.freeze()
    fill(target.tmp)
    [chunk] = target.tmp.glob("2*/*.jfr")
    size = chunk.stat().st_size
    wait_for(lambda: chunk.stat().st_size > size + 16384, "the JVM to write on")
    client.process.send_signal(signal.SIGCONT)
    client.wait_to_print("jittop ended a flight recording")
    assert target.alive() and target.output() == "READY\n"


@as_root
@on_jdks(17, 25, quick=25)
@pytest.mark.parametrize(
    ("mishap", "counters"),
    [("full disk", "-XX:+UsePerfData"), ("log disabled", "-XX:+UsePerfData"), ("log disabled", "-XX:-UsePerfData")],
)
def test_a_trace_that_fails_gives_way_to_the_estimate(jvm, confined, jdk, mishap, counters):
    start = functools.partial(confined, tmp="size=32m") if mishap == "full disk" else jvm
    target = start(jdk, "DeoptStorm", counters, arguments=[120])
    with Stream(target, "--pane", "deopts", "--trace", interval="300ms") as stream:
        if mishap == "full disk":
            fill(target.tmp)
        else:
            target.jcmd("VM.log", "disable")
        ended = next(sample for sample in stream if "jittop ended the trace" in sample["panes"]["deopts"]["partial"])
        next(sample for sample in stream if recompiles(sample) > recompiles(ended) + 30)
    assert target.output() == "READY\n"


@on_jdks(17, 25)
def test_a_profile_leaves_no_folder_and_the_next_one_works(jvm, jdk, tmp_path):
    (tmp_path / "tmp").mkdir()
    target = jvm(jdk, "Busy", f"-Djava.io.tmpdir={tmp_path}/tmp", arguments=[120])
    pane(target, "profile", "--exact", "--for", "0s")
    assert list((tmp_path / "tmp").iterdir()) == []
    with Stream(target, *PROFILE) as stream:
        stream.until("profile", lambda row: "Busy::" in row["method"])
    target.end()
    assert target.output() == "READY\n"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_a_trace_while_nobody_reads_the_output(jvm, ending):
    target = jvm(any_jdk(), "Idle")
    command = [JITTOP, "snapshot", str(target), "--trace", "--count", "0", "--interval", "50ms", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as client:
        try:
            fcntl.fcntl(client.stdout, fcntl.F_SETPIPE_SZ, 4096)
            wait_for(lambda: "pipe_write" in Path(f"/proc/{client.pid}/wchan").read_text(), "jittop to block")
            client.send_signal(ending)
            assert client.wait(20) == 1 and "cannot write the output" in client.stderr.read()
        finally:
            client.kill()
    assert not is_traced(target)


@pytest.mark.parametrize("served", [False, True])
def test_a_trace_that_cannot_be_switched_off_is_a_failure(jvm, spawn, serve, served):
    target = jvm(any_jdk(), "Idle")
    server = serve(target, "--allow-changes") if served else None
    where = [server.url, *server.login] if served else [target]
    client = spawn(JITTOP, "snapshot", *where, "--pane", "deopts", "--trace", "--count", "0", ready="no method")
    target.freeze()
    client.process.terminate()
    assert client.process.wait(60) == 1
    assert "cannot switch off" in client.output() and "kill -CONT" in client.output()
    target.process.send_signal(signal.SIGCONT)
    assert is_traced(target)
    if served:
        server.end()
    else:
        assert f"jittop snapshot {target.pid}" in client.output()
        jittop("snapshot", target)
    assert not is_traced(target)


def frozen_at(target, request):
    return mishaps(FREEZE_PID=str(target.pid), FREEZE_AT=request)


def is_recording(target):
    return "jittop" in target.jcmd("JFR.check")


@pytest.mark.slow
def test_a_recording_that_starts_after_jittop_gave_up_is_told_and_swept(jvm):
    target = jvm(any_jdk(17), "Idle")
    result = jittop("snapshot", target, *PROFILE, "--timeout", "1s", status=1, env=frozen_at(target, "JFR.start"))
    assert "cannot switch off a flight recording" in result.stderr
    target.process.send_signal(signal.SIGCONT)
    assert is_recording(target)
    jittop("snapshot", target, "--pane", "codecache")
    assert not is_recording(target)


@pytest.mark.parametrize(
    ("action", "sent", "is_on"),
    [("profile.record", "JFR.start", is_recording), ("deopts.trace", "what=jit", is_traced)],
)
@pytest.mark.slow
def test_a_server_switches_off_what_started_after_it_gave_up(jvm, serve, action, sent, is_on):
    target = jvm(any_jdk(17), "Idle")
    server = serve(target, "--allow-changes", "--timeout", "1s", "--interval", "500ms", env=frozen_at(target, sent))
    request = {"target": str(target.pid), "action": action, "arguments": {"on": True}}
    server.json("/v1/actions", request, status=409)
    target.process.send_signal(signal.SIGCONT)
    wait_for(lambda: not is_on(target), "it to be switched off", timeout=20)
    assert not pane(server.url, "deopts", *server.login)["partial"].startswith("counting")


@pytest.mark.slow
def test_a_recording_that_cannot_be_stopped_does_not_keep_a_later_trace_on(jvm, serve):
    target = jvm(any_jdk(17), "Idle")
    server = serve(target, "--allow-changes", "--timeout", "3s", env=frozen_at(target, "JFR.stop"))
    for action in ("profile.record", "deopts.trace"):
        server.json("/v1/actions", {"target": str(target.pid), "action": action})
    server.process.terminate()
    server.process.wait(60)
    assert "cannot switch off a flight recording in" in server.output()
    target.process.send_signal(signal.SIGCONT)
    assert not is_traced(target)
