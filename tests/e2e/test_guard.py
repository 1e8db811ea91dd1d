"""The guard on real JVMs: what it stops, what it leaves alone, and which JVMs it finds."""

import os
import re
import resource
import shlex
import signal
from pathlib import Path

import pytest
from harness import JITTOP, MIB, ROOT, as_root, jittop, refusal, rows, wait_for
from harness.cgroups import await_empty, inside, kill_over
from harness.guarding import NO_ATTACH, OWN_PIDS, EventLog, check_results, freeze_in_compile
from harness.java import on_jdks, scala, tool

LOW = ["--compile-memory", "64M"]
# With Hog's compile a JVM needs 147M on 11 and 260M on 21, and without it about 60M.
DEADLY = {11: 120 * MIB, 21: 220 * MIB}


@pytest.fixture
def log(tmp_path):
    return EventLog(tmp_path)


@pytest.fixture
def guard(spawn, log):
    def start(*arguments):
        return spawn(JITTOP, "guard", *arguments, "--log", log.path, ready="guarding")

    return start


def under_guard(log, *options):
    return [JITTOP, "guard", *options, "--log", log.path, "--"]


@on_jdks(17, 21, 25)
def test_hog_is_stopped_with_no_flag_and_no_attach(jvm, jdk, guard, log):
    target = jvm(jdk, "CheckedHog", NO_ATTACH)
    guarding = guard(target, *LOW)
    target.send()
    stopped = log.wait("stopped")
    assert (stopped["method"], stopped["pid"], stopped["cause"]) == ("Hog::hog", target.pid, "compile-memory")
    assert stopped["growth"] >= 64 * MIB
    check_results(target)
    assert target.peak_rss() < 175 * MIB
    target.end()
    assert guarding.process.wait(60) == 0
    assert [event["event"] for event in log.events()] == ["guarding", "stopped", "ended"]
    assert "stopped the compile of Hog::hog, which had grown by" in guarding.output()


@on_jdks(21, 25, quick=25)
def test_a_compile_that_takes_too_long_is_stopped(jvm, jdk, guard, log):
    target = jvm(jdk, "Hog", "-XX:-TieredCompilation")
    guard(target, "--compile-time", "200ms")
    target.send()
    stopped = log.wait("stopped")
    assert (stopped["method"], stopped["cause"]) == ("Hog::hog", "compile-time") and stopped["cpu"] >= 0.2


@pytest.mark.slow
@on_jdks(21)
def test_memory_that_faults_again_and_again_is_counted_once(jvm, jdk, guard, log):
    target = jvm(jdk, "Hog", env={**os.environ, "MALLOC_MMAP_THRESHOLD_": "16384"})
    before = target.peak_rss()
    guard(target, "--compile-memory", "150M")
    target.send()
    assert log.wait("stopped")["growth"] <= target.peak_rss() - before + 4 * MIB


@pytest.mark.slow
@on_jdks(21)
def test_a_dry_run_changes_and_remembers_nothing(jvm, jdk, guard, log, tmp_path):
    target = jvm(jdk, "Hog", "-XX:+PrintCompilation")
    guard(target, *LOW, "--dry-run", "--readonly")
    target.run_hog()
    assert log.wait("would-stop")["method"] == "Hog::hog"
    assert target.peak_rss() > 250 * MIB
    assert not list(tmp_path.glob("state/jittop/guard/*")) and not target.listens()


@pytest.mark.slow
@on_jdks(21)
def test_a_stop_that_is_not_heeded_is_told_and_still_stands(jvm, jdk, guard, log):
    target = jvm(jdk, "Hog", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Hog::*")
    guarding = guard(target, "--compile-time", "50ms", "--timeout", "200ms")
    guarding.freeze()
    freeze_in_compile(target)
    guarding.process.send_signal(signal.SIGCONT)

    def creep():
        """Lets the compile have a moment, until the guard has seen it use enough CPU."""
        target.process.send_signal(signal.SIGCONT)
        target.freeze()
        return log.events("unheeded", "stopped")

    wait_for(creep, log.events)
    target.process.send_signal(signal.SIGCONT)
    assert log.wait("stopped")["method"] == "Hog::hog"


@pytest.mark.slow
@on_jdks(21)
def test_after_ten_stops_in_a_minute_it_only_reports(jvm, jdk, guard, log):
    target = jvm(jdk, "JavacLoop", arguments=[120])
    guard(target, "--compile-time", "20ms")
    wait_for(lambda: any("only reports" in each["message"] for each in log.events("refused")), log.events)
    wait_for(lambda: len(log.events("stopped", "finished")) >= 10, log.events)
    assert len(log.events("stopped", "finished")) == 10


def run_hog_in(cgroup, jvm, jdk, *wrapper):
    return jvm(jdk, "CheckedHog", "-Xmx32m", wrapper=[*inside(cgroup), *wrapper])


@on_jdks(21)
@pytest.mark.parametrize("runs", [1, pytest.param(20, marks=pytest.mark.slow)])
def test_hog_survives_in_a_cgroup_that_kills_it_unguarded(limited_cgroup, jvm, jdk, runs, tmp_path, monkeypatch):
    kill_over(limited_cgroup, DEADLY[jdk])
    unguarded = run_hog_in(limited_cgroup, jvm, jdk)
    unguarded.send()
    assert unguarded.process.wait(120) == -signal.SIGKILL
    for run in range(runs):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"state{run}"))  # or it would remember
        log = EventLog(tmp_path, f"{run}.jsonl")
        target = run_hog_in(limited_cgroup, jvm, jdk, *under_guard(log))
        log.wait("guarding")
        target.send()
        wait_for(lambda log=log: log.events("stopped", "ended"), log.events, 120)
        assert [(event["event"], event.get("cause")) for event in log.events()[1:]] == [("stopped", "headroom")]
        check_results(target)
        target.end()
        await_empty(limited_cgroup)


@on_jdks(11)
@pytest.mark.parametrize("container", [[], OWN_PIDS], ids=["guard survives", "guard dies too"])
def test_a_crash_loop_is_broken_where_it_may_not_stop(limited_cgroup, jvm, jdk, log, container):
    kill_over(limited_cgroup, DEADLY[jdk])
    first = run_hog_in(limited_cgroup, jvm, jdk, *container, *under_guard(log))
    assert "without --force it stops nothing" in log.wait("guarding")["message"]
    first.send()
    assert first.process.wait(120) != 0
    await_empty(limited_cgroup)
    assert any("1 stop in 150" in event["message"] for event in log.events("refused"))
    if not container:
        ended = log.wait("ended")
        assert ended["method"] == "Hog::hog" and "OOM kill" in ended["message"]

    second = run_hog_in(limited_cgroup, jvm, jdk, *container, *under_guard(log))
    second.send()  # at once, so the exclusion races the compile
    assert log.wait("ceiling")["method"] == "Hog::hog"
    for _ in range(5):
        check_results(second)
    if not container:
        assert [(row["owner"], row["kind"]) for row in rows(second, "ceilings")] == [("guard", "exclude")]
    second.process.kill()
    assert not log.events("stopped")


@pytest.mark.slow
@on_jdks(11)
def test_a_large_compile_that_the_jvm_survives_is_not_remembered(jvm, jdk, guard, log, tmp_path):
    target = jvm(jdk, "Hog", "-XX:+PrintCompilation")
    guarding = guard(target, "--compile-memory", "40M")
    target.run_hog()
    log.wait("refused")
    wait_for(lambda: not list(tmp_path.glob("state/jittop/guard/*.json")), "the note to be taken back")
    target.process.kill()
    assert guarding.process.wait(60) == 0 and not log.wait("ended").get("method")


@pytest.mark.slow
@on_jdks(21)
@pytest.mark.parametrize(
    ("death", "said", "blamed"),
    [
        (signal.SIGTERM, "has ended", None),
        (signal.SIGKILL, "was killed", "Hog::hog"),
        (signal.SIGABRT, "crashed", "Hog::hog"),
    ],
)
def test_only_a_violent_end_is_blamed_on_a_compile(jvm, jdk, guard, log, tmp_path, death, said, blamed):
    target = jvm(jdk, "Hog", "-XX:+PerfDisableSharedMem", "-Xrs")
    guarding = guard(target)
    target.send()
    wait_for(lambda: list(tmp_path.glob("state/jittop/guard/*.json")), "a note of the growing compile", 120)
    target.process.send_signal(death)
    target.process.wait(60)
    assert guarding.process.wait(60) == 0
    ended = log.wait("ended")
    assert said in ended["message"] and ended.get("method") == blamed
    assert ("Hog::hog" in jittop("guard", "--list").stdout) == bool(blamed)


@pytest.mark.slow
@on_jdks(21)
def test_a_compile_that_exhausts_native_memory_is_remembered(jvm, jdk, guard, log):
    target = jvm(jdk, "Hog", "-Xmx32m", "-XX:-CreateCoredumpOnCrash")
    guarding = guard(target)
    data = int(re.search(r"VmData:\s+(\d+)", Path(f"/proc/{target.pid}/status").read_text())[1]) * 1024
    resource.prlimit(target.pid, resource.RLIMIT_DATA, (data + 190 * MIB,) * 2)
    target.send()
    assert guarding.process.wait(180) == 0 and "insufficient memory" in target.output()
    assert log.wait("ended")["method"] == "Hog::hog"
    wait_for(lambda: "Hog::hog" in jittop("guard", "--list").stdout, "the guard's note of the method")


@pytest.mark.slow
@as_root
@on_jdks(21)
def test_a_jvm_that_the_exec_program_starts_causes_no_event(jvm, jdk, log, classes, tmp_path):
    hook = tmp_path / "hook"
    hook.write_text(f"#!/bin/sh\n(sleep 1; echo) | {tool(jdk, 'java')} -cp {classes} Idle >>{tmp_path}/hooked\n")
    hook.chmod(0o755)
    target = jvm(jdk, "Idle", wrapper=[*OWN_PIDS, *under_guard(log, "--exec", hook)])
    wait_for(lambda: (tmp_path / "hooked").exists() and "ALIVE" in (tmp_path / "hooked").read_text(), "the program")
    assert [event["name"] for event in log.events()] == ["Idle"]
    target.process.kill()


@pytest.mark.slow
@on_jdks(21)
def test_no_compile_is_blamed_for_the_heap(limited_cgroup, jvm, jdk, log):
    kill_over(limited_cgroup, 400 * MIB)
    target = jvm(jdk, "HeapFiller", "-Xms1g", wrapper=[*inside(limited_cgroup), *under_guard(log)])
    log.wait("guarding")
    target.send()
    assert target.process.wait(120) == -signal.SIGKILL
    ended = log.wait("ended")
    assert "OOM kill" in ended["message"] and not ended.get("method")
    assert [event["event"] for event in log.events()] == ["guarding", "ended"]


@pytest.mark.slow
@on_jdks(17, 21, 25)
@pytest.mark.parametrize(("main", "last_line"), [("JavacLoop", "IDLE"), ("ScalacLoop", "DONE")])
def test_real_compilers_run_with_no_stop(jvm, jdk, log, main, last_line):
    target = jvm(jdk, main, arguments=[15], jars=scala(), wrapper=under_guard(log))
    target.wait_to_print(last_line, 180)
    target.end()
    log.wait("ended")
    assert [event["event"] for event in log.events()] == ["guarding", "ended"]


@as_root
@on_jdks(21)
@pytest.mark.parametrize(
    ("target", "guarded"),
    [("name:idle", ["Idle", "Idle"]), pytest.param("", ["Hog", "Idle", "Idle"], marks=pytest.mark.slow)],
)
def test_jvms_are_taken_up_as_they_start(classes, spawn, jdk, log, target, guarded):
    java = shlex.join([tool(jdk, "java"), "-cp", str(classes)])
    script = f"""sleep 600 | {java} Hog &
        {JITTOP} guard {target} --log {log.path} &
        for run in 1 2; do sleep 600 | {java} Idle & read -r _; kill $!; done; read -r _"""
    host = spawn(*OWN_PIDS, "sh", "-c", script, ready=None)
    for run in [1, 2]:
        log.wait("guarding", len(guarded) - 2 + run)
        host.send()
        log.wait("ended", run)
    assert sorted(event["name"] for event in log.events("guarding")) == guarded
    host.process.kill()


@on_jdks(21)
def test_what_cannot_be_guarded_is_an_error(jvm, jdk):
    target = jvm(jdk, "Idle")
    assert "--no-memory forbids" in refusal("guard", target, "--no-memory")
    assert "--readonly forbids" in refusal("guard", target, "--readonly")
    assert "no HotSpot JVM on this host" in refusal("guard", ROOT / "README.md")
    assert "no HotSpot JVM on this host" in refusal("guard", "http://127.0.0.1:1")
    assert "not both" in refusal("guard", target, "--", "true", status=2)
    assert "give a command" in refusal("guard", "--", status=2)
    assert re.search("guarding it: a compile is stopped at 512M", jittop("guard", target, "--for", "1s").stderr)
    target.assert_unharmed()
    assert not target.listens()
