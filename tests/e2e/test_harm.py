"""Never harm the target: each case here kills, crashes or freezes a process when it is done the obvious way."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import JITTOP, ROOT, document, jittop, refusal, rows, wait_for
from harness.java import ARMED, any_jdk, on_jdks


@on_jdks(21, 22, 23, 24, 25, newer=True)
def test_an_unarmed_jvm_is_refused_a_memory_ceiling_and_offered_nodes(jvm, jdk):
    target = jvm(jdk, "Piglet")
    message = refusal("ceiling", "set", target, "*", "--memory", "20M")
    assert f"ceiling set {target.pid} '*::*' --nodes 15000" in message and "MemStat" in message
    target.send()
    wait_for(lambda: rows(target, "targets", "--no-attach")[0]["compiles"] > 8, "compiles that would have crashed it")
    assert "jittop" not in target.directives()
    assert target.alive() and target.output() == "READY\n"


@on_jdks(22, 25)
@pytest.mark.parametrize("limit", [["--memory", "4G"], ["--memory", "2147483648"], ["--nodes", "3000000000"]])
def test_a_ceiling_that_would_overflow_is_refused(jvm, jdk, limit):
    target = jvm(jdk, "Idle", *ARMED)
    assert "HotSpot" in refusal("ceiling", "set", target, "*", *limit)
    assert not target.listens()
    target.assert_unharmed()


@on_jdks(22, 25)
def test_the_largest_safe_ceiling_is_taken_by_a_jvm_armed_for_nothing(jvm, jdk):
    target = jvm(jdk, "Idle", "-XX:CompileCommand=quiet", "-XX:CompileCommand=MemStat,no.Such::method")
    jittop("ceiling", "set", target, "*", "--memory", "2147483647")
    assert "MemLimit:2147483647 " in target.directives()
    target.assert_unharmed()


@on_jdks(11, 17, 21, 25, newer=True)
@pytest.mark.usefixtures("closed_memory")
def test_xrs_is_read_without_a_signal_and_left_alone_without_its_socket(jvm, jdk):
    target = jvm(jdk, "Idle", "-Xrs")
    assert rows(target, "codecache")
    os.unlink(f"/tmp/.java_pid{target.pid}")
    assert "-Xrs" in refusal("snapshot", target, "--timeout", "500ms")
    target.assert_unharmed()


@on_jdks(8, 11, 17, 25, newer=True, quick=25)
@pytest.mark.parametrize("how", ["flag", "flag without counters", "environment", "argument file"])
def test_a_jvm_with_attach_disabled_gets_no_signal(jvm, jdk, route, how, tmp_path):
    flag = "-XX:+DisableAttachMechanism"
    (tmp_path / "options").write_text(f'# comment\n"{flag}"\n')
    flags = {
        "flag": [flag],
        "flag without counters": [flag, "-XX:-UsePerfData"],
        "environment": ["-XX:+PerfDisableSharedMem"],
        "argument file": ["-XX:-UsePerfData", "@options" if jdk > 8 else flag],
    }[how]
    target = jvm(
        jdk, "Idle", *flags, env={**os.environ, **({"JAVA_TOOL_OPTIONS": flag} if how == "environment" else {})}
    )
    panes = document("snapshot", target, "--pane", "targets,codecache")["targets"][0]["panes"]
    if route == "memory":
        assert panes["codecache"]["state"] == "ok" and "DisableAttachMechanism" in panes["targets"]["rows"][0]["note"]
    else:
        assert panes["codecache"]["state"] == "unavailable" and "DisableAttachMechanism" in panes["codecache"]["reason"]
    refusal("ceiling", "set", target, "*", "--nodes", "15000")
    target.assert_unharmed()


@on_jdks(8, 11, 17, 21, 25, newer=True)
def test_a_jvm_that_is_still_starting_survives(jvm, jdk):
    for _ in range(4):
        target = jvm(jdk, "Idle", ready=None)
        jittop("snapshot", target, "--pane", "codecache,ceilings,rings")
        target.assert_unharmed()


@on_jdks(17, 25)
def test_a_jvm_held_before_its_signal_handler_gets_no_signal(jvm, jdk, tmp_path):
    pause = tmp_path / "paused"
    target = jvm(
        jdk,
        "Idle",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+PauseAtStartup",
        f"-XX:PauseAtStartupFile={pause}",
        ready=None,
    )
    wait_for(pause.exists, "the JVM to pause")
    assert "still starting" in refusal("snapshot", target, "--timeout", "500ms")
    pause.unlink()
    target.assert_unharmed()


def test_other_programs_are_not_signalled(spawn):
    catcher = "import signal, sys; signal.signal(3, lambda *_: sys.exit('QUIT')); print('READY', flush=True); input()"
    for target in (spawn("sleep", "600", ready=None), spawn(sys.executable, "-c", catcher)):
        before = target.output()
        for command in (["snapshot", target], ["ceiling", "set", target, "*", "--nodes", "15000"], [target]):
            assert "not a JVM" in refusal(*command)
        assert target.alive() and target.output() == before


def test_a_program_that_is_merely_called_java_is_not_signalled(spawn, tmp_path):
    (tmp_path / "java").symlink_to("/bin/sleep")
    target = spawn(tmp_path / "java", "600", ready=None)
    refusal("snapshot", target, "--timeout", "300ms")
    assert target.alive()


@pytest.mark.usefixtures("closed_memory")
def test_listing_and_no_attach_leave_the_socket_closed(jvm):
    target = jvm(any_jdk(), "Idle")
    assert target.pid in [found["pid"] for found in document("list")["targets"]]
    panes = document("snapshot", target, "--no-attach")["targets"][0]["panes"]
    assert panes["targets"]["rows"][0]["compiles"] > 0
    assert panes["memstat"]["state"] == "unavailable" and "--no-attach" in panes["memstat"]["reason"]
    assert "--no-attach" in refusal("--no-attach", "ceiling", "set", target, "*", "--exclude")
    assert "--readonly" in refusal("--readonly", "ceiling", "set", target, "*", "--exclude")
    assert not target.listens()
    target.assert_unharmed()


@pytest.mark.usefixtures("closed_memory")
def test_many_first_attaches_at_once_cause_no_thread_dump(jvm):
    target = jvm(any_jdk(), "Idle")
    command = [JITTOP, "snapshot", str(target), "--pane", "codecache"]
    clients = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(8)]
    assert [client.wait() for client in clients] == [0] * 8
    target.assert_unharmed()
    assert not [path for path in Path("/tmp").glob(f".*_pid{target.pid}") if path.name != f".java_pid{target.pid}"]


@pytest.mark.parametrize("attached", [False, True])
def test_a_stopped_jvm_gets_a_message_and_no_signal(jvm, attached):
    target = jvm(any_jdk(), "Idle")
    if attached:
        rows(target, "ceilings")
    target.freeze()
    assert "kill -CONT" in refusal("snapshot", target)
    assert "kill -CONT" in refusal("ceiling", "set", target, "*", "--exclude")
    target.process.send_signal(signal.SIGCONT)
    target.assert_unharmed()


@on_jdks(25, newer=True)
def test_the_application_runs_on_while_jittop_is_stopped_in_mid_read(jvm, spawn, jdk, tmp_path):
    shim = tmp_path / "stop.so"
    subprocess.run(
        ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", shim, ROOT / "tests/workloads/stop_in_read.c"], check=True
    )
    target = jvm(jdk, "JavacLoop", *ARMED, arguments=["1"])
    target.wait_to_print("IDLE")
    environment = {
        **os.environ,
        "LD_PRELOAD": str(shim),
        "STOP_AFTER": "verbose",
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    reader = spawn(JITTOP, "snapshot", target, "--pane", "memstat", "--detail", ready=None, env=environment)
    wait_for(lambda: reader.state() == "T", "jittop to stop")
    listener = next(
        task for task in Path(f"/proc/{target.pid}/task").iterdir() if "Attach" in (task / "comm").read_text()
    )
    wait_for(lambda: (listener / "stat").read_text().split(") ")[1][0] == "S", "the JVM to fill the socket")
    for round_ in range(3):
        target.send(str(round_))
        target.wait_to_print(f"ALIVE {round_}", timeout=20)
    assert reader.state() == "T"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("", "cut off"),
        ("0\nCodeHeap 'x': size=1Kb us", "cut off"),
        ("0\nnonsense\n", "cut off"),
        ("hang", "--timeout"),
        ("endless", "64 MiB"),
    ],
)
@pytest.mark.usefixtures("closed_memory")
def test_a_faulty_reply_gives_one_message(jvm, reply, words):
    target = jvm(any_jdk(17), "FalseListener", arguments=[reply])
    timeout = "500ms" if reply == "hang" else "30s"
    assert words in refusal("snapshot", target, "--pane", "codecache", "--timeout", timeout)
    refusal("ceiling", "set", target, "*", "--memory", "20M", "--timeout", timeout)
    assert target.alive()
