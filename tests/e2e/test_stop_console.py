"""Stopping a compile by command and by key, here and through a server. test_stop.py has the action's own guards."""

import re
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from harness import FIXTURES, JITTOP, as_root, document, jittop, refusal, wait_for
from harness.guarding import NO_ATTACH
from harness.java import on_jdks, tool

# A loaded machine must not turn a late end into "not heeded".
PATIENT = ["--timeout", "120s"]
ONLY_NEST = [
    "-XX:+PrintCompilation",
    "-XX:-UseOnStackReplacement",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=compileonly,Nest::*",
]

QUESTION = r"stop the compile of Nest::first\?"


def freeze_in_compile(target, method="first"):
    """Holds the JVM in the middle of the method's C2 compile, which therefore lasts for as long as a test needs."""
    target.send(method)
    wait_for(lambda: re.search(rf" 4 +Nest::{method}", target.output()), lambda: f"C2 in {target.output()}")
    begun = compiler_ticks(target)
    wait_for(lambda: compiler_ticks(target) > begun + 10, "the compile to get under way")
    target.freeze()
    return target


def compiler_ticks(target):
    total = 0
    for path in Path(f"/proc/{target.pid}/task").glob("*/stat"):
        with suppress(OSError):  # a thread can end
            name, fields = path.read_text().rsplit(")", 1)
            total += int(fields.split()[11]) if "(C2 " in name else 0
    return total


def thaw(target):
    target.process.send_signal(signal.SIGCONT)


def has_given_up(target, method="first"):
    return re.search(rf" 4 +Nest::{method}.*COMPILE SKIPPED", target.output())


def assert_stopped(target):
    wait_for(lambda: has_given_up(target), lambda: f"a bailout in {target.output()}")
    assert target.alive()


def test_wrong_usage_and_completion():
    assert "needs a TARGET" in refusal("stop", status=2)
    assert "quote it" in refusal("stop", "1", "a.B::c", "a.B::d", status=2)
    assert "text or json" in refusal("stop", "1", "--format", "csv", status=2)
    assert re.search(r"^stop\t", jittop("--complete", "st").stdout, re.M)
    assert jittop("--complete", "stop", "--forc").stdout.startswith("--force\t")


@on_jdks(17, 21, 25, quick=21)
def test_the_command_stops_without_attaching_and_leaves_nothing_to_undo(jvm, jdk):
    target = freeze_in_compile(jvm(jdk, "Nest", *ONLY_NEST))
    assert "--readonly" in refusal("stop", target, "--readonly")
    assert "--no-memory" in refusal("stop", target, "--no-memory")
    assert f"cannot stop a compile in {target.pid}" in refusal("stop", target, "other.Class::method")
    told = jittop("stop", target, "Nest::first", "--dry-run", "--no-attach").stderr
    assert "would stop the compile of Nest::first" in told and "crash" in told

    thaw(target)
    reply = document("stop", target, "Nest::first", *PATIENT)
    assert reply["targets"][0]["pid"] == target.pid
    assert reply["result"]["summary"].startswith("stopped the compile of Nest::first")
    assert (reply["result"]["undo"], reply["result"]["dry_run"]) == (None, False)
    assert_stopped(target)
    refusal("stop", target, "Nest::first")
    assert "nothing to undo" in refusal("ceiling", "undo", target)
    assert not target.listens()


@on_jdks(17, 21, 25, quick=25)
def test_the_key_shows_the_risk_and_the_console_goes_on_while_it_waits(jvm, terminal, jdk):
    target = freeze_in_compile(jvm(jdk, "Nest", *ONLY_NEST, NO_ATTACH))
    screen = terminal(80, 24).start(target, "--pane", "compiles", *PATIENT).expect(r"^> .*Nest::first")
    screen.expect("X stop").press("X").expect(QUESTION).expect("can crash the JVM")
    screen.press("n").expect("Nothing was changed")
    screen.press("X").expect(QUESTION).press("y").expect("Stopping")
    screen.press("?").expect("X +Stop a compile").escape("What to do first")
    thaw(target)
    screen.expect("Done: stopped the compile of Nest::first", timeout=120).expect_no("X stop")
    assert_stopped(target)
    screen.press("u").expect("A stop cannot be undone").press("u").expect("Nothing to undo").quit()


@on_jdks(25)
def test_a_late_yes_spares_the_next_compile(jvm, terminal, configure, jdk):
    configure("[keys]\nstop = F9\n")
    target = freeze_in_compile(jvm(jdk, "Nest", *ONLY_NEST, NO_ATTACH))
    screen = terminal().start(target, "--pane", "codecache", *PATIENT).expect("F9 stop").press("F9").expect(QUESTION)
    thaw(target)
    jittop("stop", target, "Nest::first", *PATIENT)
    freeze_in_compile(target, "second")
    screen.press("y").expect("Failed: that compile is not running any more").quit()


@on_jdks(11)
def test_only_its_own_key_forces_a_stop(jvm, terminal, jdk):
    target = freeze_in_compile(jvm(jdk, "Nest", *ONLY_NEST, NO_ATTACH))
    screen = terminal(80, 24).start(target, "--pane", "compiles").expect(r"^> .*Nest::first")
    screen.press("X").expect("1 stop in 150").expect("F takes that risk")
    screen.press("y", "Enter", "y", "n").expect("Nothing was changed")
    screen.press("X").expect("F takes that risk").press("F").expect(QUESTION).expect("WARNING: about 1 stop in 150")
    screen.press("n").expect("Nothing was changed").quit()
    assert "jittop guard" not in refusal("ceiling", "set", jvm(jdk, "Idle"), "a.B::c", "--memory", "20M")


def test_the_key_does_nothing_in_a_recording_or_under_readonly(terminal):
    screen = terminal().start(FIXTURES / "recordings" / "version-1.json").expect("Hog")
    screen.press("X").expect("only a running target").quit()
    screen.start(FIXTURES / "recordings" / "version-1.json", "--readonly").expect("Hog")
    screen.press("X").expect("--readonly forbids").quit()


@on_jdks(25)
def test_a_server_stops_for_its_operator_alone(jvm, serve, terminal, tmp_path, jdk):
    target = jvm(jdk, "Nest", *ONLY_NEST, NO_ATTACH)
    watching, server = serve(target), serve(target, "--allow-changes", "--interval", "200ms", *PATIENT)
    screen = terminal().start(server.url, *server.login, "--pane", "memstat", "--interval", "200ms", *PATIENT)
    screen.expect("Nest")
    target.send("first")
    screen.expect(r"^> .*c2 +running.*Nest::first", timeout=90)
    target.freeze()
    assert "without --allow-changes" in refusal("stop", watching.url, *watching.login)
    assert "read token" in refusal("stop", server.url, "--token-file", tmp_path / "read-token")
    assert "--no-memory" in refusal("stop", server.url, *server.login, "--no-memory")
    assert "would stop" in jittop("stop", server.url, *server.login, "--no-attach", "--dry-run").stderr

    server.freeze()
    screen.expect("X stop").press("X").expect("Checking with the target").press("y")
    wait_for(lambda: not screen.has_unread_keys(), "the console to read the early y")
    thaw(server)
    screen.expect(QUESTION).expect("can crash")
    screen.press("y").expect("Stopping")
    thaw(target)
    screen.expect("Done: stopped the compile of Nest::first", timeout=120).quit()
    assert_stopped(target)
    assert re.search("compile.stop on .* done", server.output())


@pytest.mark.slow
@on_jdks(25)
def test_a_client_outwaits_its_server(jvm, serve, jdk):
    target = freeze_in_compile(jvm(jdk, "Nest", *ONLY_NEST, NO_ATTACH))
    server = serve(target, "--allow-changes", "--timeout", "20s")
    assert "has not heeded" in refusal("stop", server.url, "Nest::first", *server.login, "--timeout", "2s")


@as_root
@pytest.mark.slow
@on_jdks(25)
def test_a_stop_does_not_open_a_servers_target(serve, classes, tmp_path, jdk):
    script = tmp_path / "with-a-jvm"
    java = f"{tool(jdk, 'java')} -XX:+PerfDisableSharedMem -cp {classes} Nest"
    inside = f'(echo first; exec sleep 600) | {java} & exec {JITTOP} "$@"'
    script.write_text(f"#!/bin/sh\nexec unshare --pid --kill-child --mount-proc sh -c '{inside}' sh \"$@\"\n")
    script.chmod(0o755)
    server = serve("--allow-changes", *PATIENT, program=script)
    order = ["stop", server.url, "Nest::first", *server.login, "--no-attach"]
    wait_for(lambda: "stopped the compile" in jittop(*order, status=None).stderr, "a stop")
    assert [each["open"] for each in server.json("/v1/snapshot")["targets"]] == [False]
