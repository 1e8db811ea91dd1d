"""`jittop stop` on real JVMs. Most tests freeze the JVM in Hog's compile, so that none races it."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import JITTOP, MIB, Stream, jar, jittop, mishaps, refusal, rows, wait_for
from harness.guarding import NO_ATTACH, check_results, freeze_in_compile, thread_status
from harness.java import on_jdks

LOGGED = "-XX:+PrintCompilation"
GAVE_UP = r"Hog::hog .*COMPILE SKIPPED: .*nodes"
BRIEF = ["--timeout", "200ms"]


def children_have_run(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[8]) > 0


def stop_and_thaw(target, *arguments):
    """Stops the compile of a frozen JVM, which goes on once the order has been given. Returns what jittop said."""
    command = [JITTOP, "stop", str(target), *arguments, "--timeout", "60s"]
    stop = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: children_have_run(stop.pid) or stop.poll() is not None, "the order")
    target.process.send_signal(signal.SIGCONT)
    said = stop.communicate(timeout=90)[1]
    assert stop.returncode == 0, said
    return said


def await_giving_up(target):
    """Left alone, C2 gives up on Hog too, but only at 280M."""
    wait_for(lambda: re.search(GAVE_UP, target.output()), "the JVM to log that it gave up")
    assert target.peak_rss() < 250 * MIB


@on_jdks(17, 21, 22, 23, 24, 25)
def test_a_running_compile_ends_and_its_method_runs_as_c1_code(jvm, jdk):
    target = jvm(jdk, "CheckedHog", LOGGED, NO_ATTACH)
    freeze_in_compile(target)
    rehearsal = jittop("stop", target, "Hog::hog", "--dry-run").stderr
    assert "would stop the compile of Hog::hog" in rehearsal and "can crash the JVM" in rehearsal
    assert "stopped the compile of Hog::hog" in stop_and_thaw(target, "Hog::hog")
    await_giving_up(target)
    check_results(target)
    assert not re.search(r" 4 +Hog::hog", target.output().split("COMPILE SKIPPED")[-1])
    assert "Full thread dump" not in target.output()


@on_jdks(21)
def test_what_is_refused_writes_nothing(jvm, jdk):
    target = jvm(jdk, "Hog")
    assert "no running compile matches Hog::hog" in refusal("stop", target, "Hog::hog")
    freeze_in_compile(target)
    watched = mishaps(SHOW_HOLDS="1")
    for arguments, reason in [
        (["Hog::hog", "--readonly"], "--readonly forbids"),
        (["Hog::hog", "--no-memory"], "--no-memory forbids"),
        (["Hog::other"], "running: "),
    ]:
        assert reason in refusal("stop", target, *arguments, env=watched)
    assert "HELD" not in jittop("stop", target, "Hog::hog", "--dry-run", env=watched).stderr
    assert "not call ptrace" in refusal("stop", target, "Hog::hog", env=mishaps(NO_PTRACE="1"))
    said = jittop("stop", target, "Hog::hog", *BRIEF, env=watched, status=1).stderr
    assert said.count("HELD") == 1 and "has not heeded that yet: the JVM is stopped" in said
    assert target.state() == "T" and not target.listens()


@on_jdks(21, 25, quick=25)
def test_with_no_pattern_the_compile_that_stands_out_is_chosen(jvm, jdk):
    target = jvm(jdk, "Hog", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Hog::*", "-Xbatch")
    assert "no compile is running" in refusal("stop", target)
    freeze_in_compile(target)
    assert "stopped the compile of Hog::hog" in stop_and_thaw(target)


@on_jdks(17, 21, 25, quick=21)
@pytest.mark.parametrize("limit", ["directive", pytest.param("flags", marks=pytest.mark.slow)])
def test_another_limit_of_nodes_is_found_too(jvm, jdk, limit):
    flags = ["-XX:MaxNodeLimit=98765", "-XX:MaxInlineSize=41", "-XX:FreqInlineSize=41"] if limit == "flags" else []
    target = jvm(jdk, "Hog", LOGGED, *flags)
    if limit == "directive":
        jittop("ceiling", "set", target, "Hog::hog", "--nodes", "765432")
    freeze_in_compile(target)
    assert "stopped the compile of Hog::hog" in stop_and_thaw(target, "Hog::hog")
    await_giving_up(target)


@on_jdks(8, 11)
def test_an_old_jdk_needs_force(jvm, jdk):
    target = jvm(jdk, "Hog")
    freeze_in_compile(target)
    message = refusal("stop", target, "Hog::hog", env=mishaps(SHOW_HOLDS="1"))
    assert f"1 stop in 150 crashes JDK {jdk}" in message and "--force" in message
    assert "WARNING: about 1 stop in 150" in jittop("stop", target, "Hog::hog", "--force", "--dry-run").stderr
    # The JVM stays frozen, since it might crash.
    said = jittop("stop", target, "Hog::hog", "--force", *BRIEF, env=mishaps(SHOW_HOLDS="1"), status=1).stderr
    assert said.count("HELD") == 1 and "was told to stop" in said


def freeze_in_any_compile_by(target, compiler):
    with Stream(target, "--pane", "compiles", "--no-attach", interval="50ms") as stream:
        while True:
            stream.until("compiles", lambda row: row["compiler"] == compiler)
            target.freeze()
            for row in rows(target, "compiles", "--no-attach"):
                if row["compiler"] == compiler:
                    return row["method"]
            target.process.send_signal(signal.SIGCONT)


@pytest.mark.slow
@on_jdks(21)
def test_a_c1_compile_gets_the_reason_and_the_way_out(jvm, jdk):
    target = jvm(jdk, "JavacLoop", "-XX:TieredStopAtLevel=3", "-Xcomp", arguments=[600], ready=None)
    wait_for(lambda: jittop("snapshot", target, "--no-attach", status=None).returncode == 0, "the JVM")
    freeze_in_any_compile_by(target, "c1")
    message = refusal("stop", target, "*", "--force")
    assert "C1 is compiling it" in message and "--exclude --compiler c1" in message


@pytest.mark.slow
@on_jdks(25)
def test_a_graal_compile_gets_the_reason_and_the_way_out(jvm, jdk):
    modules = ":".join(jar(name) for name in ["word", "collections", "truffle-compiler"])
    graal = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseJVMCICompiler", "--upgrade-module-path", jar("compiler")]
    target = jvm(jdk, "Busy", *graal, "--module-path", modules, "-XX:-TieredCompilation", arguments=[120])
    freeze_in_any_compile_by(target, "jvmci")
    message = refusal("stop", target, "*", "--force")
    assert "Graal is compiling it" in message and "-XX:-UseJVMCICompiler" in message


@on_jdks(21)
def test_nothing_that_happens_to_jittop_leaves_the_thread_held(jvm, jdk, spawn):
    target = jvm(jdk, "CheckedHog", LOGGED)
    thread = freeze_in_compile(target)["thread"]

    def is_free():
        return thread_status(target.pid, thread, "TracerPid") == "0"

    def stop(mishap):
        command = [JITTOP, "stop", target, "Hog::hog", *BRIEF]
        return spawn(*command, env=mishaps(DURING_HOLD=mishap), ready=None, start_new_session=True)

    stalled = stop("stall")
    assert stalled.process.wait(60) == 1 and "could not be held in time" in stalled.output()
    assert is_free()

    suspended = stop("suspend")
    wait_for(lambda: suspended.state() == "T", "jittop to be suspended")
    wait_for(is_free, "the thread to be let go while jittop is still suspended")
    target.process.send_signal(signal.SIGCONT)
    check_results(target)
    assert suspended.state() == "T"


@pytest.mark.slow
@on_jdks(21)
def test_a_jittop_that_is_killed_in_the_hold_leaves_the_jvm_running(jvm, jdk):
    target = jvm(jdk, "CheckedHog", LOGGED)
    thread = freeze_in_compile(target)["thread"]
    jittop("stop", target, "Hog::hog", env=mishaps(DURING_HOLD="kill"), status=-signal.SIGKILL)
    assert thread_status(target.pid, thread, "TracerPid") == "0"
    target.process.send_signal(signal.SIGCONT)
    check_results(target)


@pytest.mark.slow
@on_jdks(21)
def test_a_thread_under_a_debugger_is_left_to_it(jvm, jdk, spawn):
    target = jvm(jdk, "Hog")
    thread = freeze_in_compile(target)["thread"]
    seize = f"import ctypes; print('READY', ctypes.CDLL(None).ptrace(0x4206, {thread}, 0, 0), flush=True); input()"
    debugger = spawn("python3", "-c", seize, ready="READY ")
    if "READY 0" not in debugger.output():
        pytest.skip(f"user {os.geteuid()} may not trace a sibling")
    assert f"process {debugger.pid} is tracing its thread" in refusal("stop", target, "Hog::hog")
