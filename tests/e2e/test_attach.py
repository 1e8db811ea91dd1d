"""The first attach, where the JVM, its temporary folder or the machine is not the usual one."""

import contextlib
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from harness import JITTOP, as_root, jittop, mishaps, pane, program, refusal, rows, wait_for
from harness.java import any_jdk, homes, on_jdks, tool

pytestmark = pytest.mark.usefixtures("closed_memory")


def leftovers(target, folder="/tmp"):
    names = {path.name for path in Path(folder).glob(f".*_pid{target.pid}*")}
    return names - {f".java_pid{target.pid}"}


def leave_dead_socket(target):
    path = Path(f"/tmp/.java_pid{target.pid}")
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(path))


@contextlib.contextmanager
def long_pause(jvm, jdk, tmp_path):
    """A JVM that stays at a safepoint, because its collector cannot write to its log."""
    os.mkfifo(tmp_path / "gc")
    log = os.open(tmp_path / "gc", os.O_RDWR | os.O_NONBLOCK)
    target = jvm(jdk, "Idle", "-XX:+UseSerialGC", f"-Xlog:gc+phases:file={tmp_path}/gc::filecount=0")
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(log, b"x" * 4096)
    target.send("")
    threads = Path(f"/proc/{target.pid}/task")
    vm_thread = next(task for task in threads.iterdir() if (task / "comm").read_text() == "VM Thread\n")
    wait_for(lambda: "pipe" in (vm_thread / "wchan").read_text(), "the pause")
    try:
        yield target
    finally:
        os.read(log, 1 << 20)
    target.wait_to_print("ALIVE")


@on_jdks(11, 17, 25)
def test_a_jvm_in_a_long_pause_gets_one_signal(jvm, jdk, tmp_path):
    with long_pause(jvm, jdk, tmp_path) as target:
        command = ["snapshot", target, "--pane", "codecache", "--timeout", "400ms"]
        said = [jittop(*command, status=1, env=mishaps()).stderr for _ in range(3)]
    assert "".join(said).count("SIGNAL SENT") == 1
    assert f"remove /tmp/.attach_pid{target.pid}" in said[-1]
    assert rows(target, "codecache") and not leftovers(target)
    assert target.output().split() == ["READY", "ALIVE"]


def test_another_tools_trigger_counts_as_a_signal_and_a_dead_jvms_does_not(jvm, tmp_path):
    target = jvm(any_jdk(), "Idle")
    theirs = tmp_path / f".attach_pid{target.pid}"
    theirs.touch()
    assert "earlier signal" in refusal("snapshot", target, "--pane", "codecache", "--timeout", "500ms", env=mishaps())
    for old in [theirs, Path("/tmp") / theirs.name]:
        old.touch()
        os.utime(old, (1e9, 1e9))
    assert rows(target, "codecache") and not leftovers(target)
    target.assert_unharmed()


@pytest.mark.parametrize("point", ["signal", "directives"])
def test_what_a_killed_jittop_left_is_removed_by_the_next(jvm, point):
    target = jvm(any_jdk(), "Idle")
    jittop("ceiling", "set", target, "a.B::c", "--exclude", status=-9, env=mishaps(DIE_AT=point))
    assert len(leftovers(target)) == 2
    assert rows(target, "codecache") and not leftovers(target)
    assert len(rows(target, "ceilings")) == (point == "directives")
    target.assert_unharmed()


@on_jdks(8, 17, 25)
def test_a_dead_jvms_socket_is_waited_out_while_the_new_one_starts(jvm, spawn, jdk, tmp_path):
    pause = tmp_path / "paused"
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup", f"-XX:PauseAtStartupFile={pause}"]
    target = jvm(jdk, "Idle", *flags, ready=None)
    wait_for(pause.exists, "the JVM to pause")
    leave_dead_socket(target)
    assert "still starting" in refusal("snapshot", target, "--timeout", "300ms")
    client = spawn(JITTOP, "snapshot", target, "--pane", "codecache", "--timeout", "30s", ready=None)
    pause.unlink()
    assert client.process.wait(60) == 0, client.output()
    target.assert_unharmed()


@on_jdks(8, 17, 25)
@pytest.mark.parametrize("had_listener", [False, True])
def test_a_dead_socket_beside_a_running_jvm_is_replaced(jvm, jdk, had_listener):
    target = jvm(jdk, "Idle")
    if had_listener:
        jittop("snapshot", target, "--pane", "codecache")
    leave_dead_socket(target)
    jittop("snapshot", target, "--pane", "codecache")
    target.assert_unharmed()


@pytest.fixture
def with_alt_tmp(confined, tmp_path):
    """No JDK at hand has -XX:AltTempDir. The stand-in is a real one, with /srv written over the /tmp in its library."""
    library = next(homes()[any_jdk()].glob("lib/**/server/libjvm.so"))
    (tmp_path / "libjvm.so").write_bytes(library.read_bytes().replace(b"/tmp\0", b"/srv\0"))
    setup = f"mount --bind {tmp_path}/libjvm.so {library}; mount -t tmpfs none /srv"
    flags = ["-XX:+IgnoreUnrecognizedVMOptions", "-XX:AltTempDir=/srv"]
    return lambda *more: confined(any_jdk(), "Idle", *flags, *more, setup=setup, tmp="ro")


@as_root
def test_a_jvm_with_another_temporary_folder(with_alt_tmp):
    target = with_alt_tmp()
    row = rows(target, "targets")[0]
    assert row["compiles"] is not None and row["code_cache"] > 0
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "9000")
    assert pane(target, "deopts", "--trace", "--for", "0s")["partial"].startswith("counting")
    assert not leftovers(target, f"/proc/{target.pid}/root/srv")
    target.assert_unharmed()


@as_root
def test_without_hsperfdata_only_a_socket_shows_the_temporary_folder(with_alt_tmp):
    unsure = with_alt_tmp("-XX:-UsePerfData")
    assert "-XX:+StartAttachListener" in pane(unsure, "codecache")["reason"]
    unsure.assert_unharmed()
    listening = with_alt_tmp("-XX:-UsePerfData", "-XX:+StartAttachListener")
    assert rows(listening, "codecache")
    listening.assert_unharmed()


@as_root
@pytest.mark.parametrize(
    ("jvm_is", "jittop_is", "cause"),
    [
        ("--regid=65534 --inh-caps=+net_bind_service --ambient-caps=+net_bind_service", "", "holds a capability"),
        ("--regid=100", "", "runs in group 100"),
        ("--regid=65534", "--reuid=0 --bounding-set=-sys_ptrace", "without CAP_SYS_PTRACE"),
    ],
)
def test_a_denial_names_its_cause(jvm, public, public_java, jvm_is, jittop_is, cause):
    wrapper = ["setpriv", "--reuid=65534", "--clear-groups", *jvm_is.split()]
    target = jvm(any_jdk(), "Idle", java=public_java, wrapper=wrapper, cwd="/")
    who = jittop_is or "--reuid=65534 --regid=65534"
    command = ["setpriv", "--clear-groups", *who.split(), shutil.copy(JITTOP, public), "snapshot", str(target)]
    result = subprocess.run(command, capture_output=True, text=True, cwd="/")
    assert result.returncode == 1 and cause in result.stderr and "as that user" not in result.stdout
    target.assert_unharmed()


@as_root
def test_missing_hsperfdata_is_put_down_to_its_cause(jvm, confined, public_java):
    causes = {
        "no entry in its /etc/passwd": jvm(any_jdk(), "Idle", java=public_java, user=54321, group=54321, cwd="/"),
        "launched with -XX:+PerfDisableSharedMem": jvm(any_jdk(), "Idle", "-XX:+PerfDisableSharedMem"),
        "full or read-only": confined(any_jdk(), "Idle", tmp="ro"),
    }
    for cause, target in causes.items():
        assert cause in rows(target, "targets")[0]["note"]
    assert rows(causes["no entry in its /etc/passwd"], "codecache")


@as_root
@pytest.mark.slow
@on_jdks(21)
def test_under_gvisor(jdk, classes, tmp_path):
    """Its /proc has no signal masks and no fault counts, and its sockets do not name their peer."""
    (tmp_path / "scene.sh").write_text(f"""cd {tmp_path}
        (until [ -e go ]; do sleep 0.1; done; echo go; sleep 600) | {tool(jdk, "java")} -cp {classes} Hog >log &
        until grep -q READY log; do sleep 0.1; done
        {JITTOP} snapshot $! --pane codecache --timeout 30s >/dev/null
        {tool(jdk, "jcmd")} $! VM.version >/dev/null; touch go
        until {JITTOP} snapshot $! --pane compiles,memstat >seen && grep -q 'running.*c2.*Hog::hog' seen; do :; done
        cat seen log""")
    runsc = [program("runsc"), "--network=none", "--ignore-cgroups", "--root", tmp_path / "runsc", "do"]
    result = subprocess.run(
        [*runsc, "bash", tmp_path / "scene.sh"], capture_output=True, text=True, timeout=240, stdin=subprocess.DEVNULL
    )
    assert "like gVisor" in result.stderr and "-Xrs" not in result.stderr
    [running] = [line.split() for line in result.stdout.splitlines() if " running " in line and "Hog::hog" in line]
    assert running[0] == "-" and result.stdout.count("counts no page faults") == 2
    assert result.stdout.endswith("\nREADY\n")
