"""`jittop guard -- COMMAND`: the command runs as it would have, whatever becomes of the guard."""

import os
import resource
import signal
import subprocess

import pytest
from harness import JITTOP, as_root, jittop, mishaps, wait_for
from harness.guarding import EventLog, check_results, guard_beside
from harness.java import on_jdks, tool

PORTRAITS = [
    ["sh", "-c", "ulimit -n; umask; ls /proc/self/fd; cat"],
    ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"],
    ["env"],
    ["python3", "-c", "import os\ntry: os.wait()\nexcept ChildProcessError: print('no child')"],
]


def guarded(*command, options=(), **settings):
    return jittop("guard", *options, "--", *command, **{"status": None, **settings})


@pytest.mark.parametrize("command", PORTRAITS, ids=["limits", "signals", "environment", "children"])
def test_the_command_inherits_what_it_would_have(command):
    def prepare():
        resource.setrlimit(resource.RLIMIT_NOFILE, (300, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    settings = {"input": "from stdin\n", "preexec_fn": prepare}
    plain = subprocess.run(command, capture_output=True, text=True, **settings).stdout
    shown = guarded(*command, **settings).stdout
    preloads = ("LD_PRELOAD=", "JITTOP_GUARD_PID=")
    assert [line for line in shown.splitlines() if not line.startswith(preloads)] == plain.splitlines()
    assert plain


def test_the_command_keeps_its_pid_its_arguments_and_its_status():
    command = [JITTOP, "guard", "--", "sh", "-c", 'echo $$ "$@"; exit 7', "sh", "--force", "--", "--help"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert process.communicate(timeout=60)[0] == f"{process.pid} --force -- --help\n" and process.returncode == 7
    assert guarded("sh", "-c", "kill -USR2 $$").returncode == -signal.SIGUSR2
    assert "cannot run /no/java" in guarded("/no/java", status=127).stderr
    assert "cannot run /etc/passwd" in guarded("/etc/passwd", status=126).stderr


def test_the_command_runs_although_the_guard_cannot(configure):
    def said(*options):
        return guarded("sh", "-c", "exit 7", options=options, status=7).stderr

    assert "sh runs with no guard" in said("--no-memory")
    assert "sh runs with no guard" in said("--config", "/no/config.ini")
    assert "standard error only" in said("--log", "/no/folder/events")
    configure("[general]\ninterval = often\n")
    assert "config.ini" in said()


@on_jdks(21)
def test_signals_reach_the_command_and_it_outlives_its_guard(jvm, jdk):
    target = jvm(jdk, "Idle", wrapper=[JITTOP, "guard", "--"], start_new_session=True)
    target.wait_to_print("guarding it")
    guard = guard_beside(target.pid)
    assert os.getpgid(guard) != target.pid
    os.killpg(target.pid, signal.SIGQUIT)
    target.wait_to_print("Full thread dump")
    os.kill(guard, signal.SIGKILL)
    target.send("still")
    target.wait_to_print("ALIVE still")
    target.process.terminate()
    assert target.process.wait(60) == 128 + signal.SIGTERM


@on_jdks(21)
@pytest.mark.parametrize("script", [pytest.param('exec "$@"', marks=pytest.mark.slow), '( "$@"; true ); true'])
def test_a_start_script_may_exec_or_spawn_the_jvm(jvm, jdk, tmp_path, script):
    bystander = jvm(jdk, "Idle")
    log = EventLog(tmp_path)
    wrapper = [JITTOP, "guard", "--compile-memory", "64M", "--log", log.path, "--", "sh", "-c", script, "sh"]
    target = jvm(jdk, "CheckedHog", wrapper=wrapper)
    pid = log.wait("guarding")["pid"]
    guard = guard_beside(target.pid)
    try:
        target.send()
        assert log.wait("stopped")["method"] == "Hog::hog" and (pid == target.pid) == script.startswith("exec")
        check_results(target)
    finally:
        os.kill(pid, signal.SIGTERM)
    log.wait("ended")
    wait_for(lambda: not os.path.exists(f"/proc/{guard}/fd/2"), "the guard to end with its command")
    assert bystander.pid not in [event["pid"] for event in log.events()]


@as_root
def test_under_yama_a_script_gets_the_library_that_names_the_guard(tmp_path):
    """This kernel may have no Yama, so its setting is played."""
    (tmp_path / "scope").write_text("1\n")
    (tmp_path / "java").symlink_to("/bin/sh")
    environment = mishaps(YAMA_SETTING=str(tmp_path / "scope"))

    def preloaded(*wrapper, shell="sh"):
        script = "cat /proc/$JITTOP_GUARD_PID/comm; grep -c -m1 libjittop-leave /proc/self/maps; echo $LD_PRELOAD"
        command = [*wrapper, JITTOP, "guard", "--", shell, "-c", script]
        return subprocess.run(command, capture_output=True, text=True, env=environment).stdout.split()

    confined = ["setpriv", "--bounding-set=-sys_ptrace"]
    guard, count, libraries = preloaded(*confined)
    assert (guard, count) == ("jittop", "1") and libraries.endswith(":" + environment["LD_PRELOAD"])
    assert preloaded() == preloaded(*confined, shell=tmp_path / "java") == ["jittop", "0", environment["LD_PRELOAD"]]


@on_jdks(21)
def test_a_jvm_that_a_script_leaves_in_the_background_is_guarded(classes, jdk, spawn, tmp_path):
    log = EventLog(tmp_path)
    script = 'exec 3<&0; ( read -r _ <&3; exec "$@" <&3 ) &'
    java = [tool(jdk, "java"), "-cp", classes, "Idle"]
    command = spawn(JITTOP, "guard", "--log", log.path, "--", "sh", "-c", script, "sh", *java, ready=None)
    assert command.process.wait(60) == 0
    command.send()
    guarding = log.wait("guarding")
    os.kill(guarding["pid"], signal.SIGTERM)
    assert guarding["name"] == log.wait("ended")["name"] == "Idle"


@on_jdks(21)
def test_a_command_that_execs_again_and_again_has_not_ended(jvm, jdk):
    target = jvm(jdk, "Idle", wrapper=[JITTOP, "guard", "--", *["env"] * 300])
    target.wait_to_print("guarding it")
