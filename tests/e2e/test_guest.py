"""jittop as it is installed, in a virtual machine with systemd, cgroup v2, huge pages always on and Yama at 1."""

import json
import re
import signal

import pytest
from harness import MIB
from harness.guest import AS_USER, USER, boot
from harness.java import tool

pytestmark = pytest.mark.slow

# With Hog's compile a JVM needs 240M, and without it about 40M.
DEADLY = 160 * MIB
ROOMY = 400 * MIB
SERVICE_PORT = 7878


@pytest.fixture(scope="module")
def booted(tmp_path_factory, classes):
    with boot(tmp_path_factory.mktemp("guest"), tool(21, "java"), classes) as guest:
        yield guest


@pytest.fixture
def guest(booted):
    yield booted
    booted.stop_units()


def start_jvm(guest, name, *arguments, wrapper=(), limit=ROOMY, **properties):
    command = [*wrapper, "java", "-Xmx32m", "-cp", "/opt/classes", *arguments]
    unit = guest.start(name, *command, User=USER, MemoryMax=limit, PrivateTmp="yes", **properties)
    unit.wait_to_print("READY")
    return unit


def start_check(guest, target):
    checker = guest.start(f"check-{target.name}", "jittop", "check", target, "--for", "1h", "--format", "json")
    watches = f"grep -q lookout /proc/{checker.pid}/task/*/comm"
    guest.wait_for(lambda: guest.shell(watches, status=None).status == 0, "jittop to watch the compiler")
    return checker


def await_all_clear(guest, target):
    """A jittop that began to watch before this one has then seen enough for a verdict too."""

    def is_clear():
        return guest.document("check", target, "--for", "6s")["targets"][0]["verdict"] == "clear"

    guest.wait_for(is_clear, "a verdict")


def outcome_of(checker):
    checker.wait_to_end()
    [seen] = json.loads(checker.output().splitlines()[-1])["targets"]
    return int(checker.show("ExecMainStatus")), seen


def alerts_of(seen):
    return {alert["rule"]: alert for alert in seen["alerts"]}


def areas_of(seen):
    return {row["area"]: row["rss"] for row in seen["panes"]["memory"]["rows"]}


def huge_bytes(guest, target):
    return int(re.search(r"AnonHugePages: +(\d+)", guest.read(f"/proc/{target.pid}/smaps_rollup"))[1]) * 1024


def test_the_guest_is_set_up_as_a_server_is(guest):
    assert guest.read("/proc/1/comm") == "systemd"
    assert guest.run("stat", "--file-system", "--format=%T", "/sys/fs/cgroup").output == "cgroup2fs"
    assert "memory" in guest.read("/sys/fs/cgroup/cgroup.controllers").split()
    assert "[always]" in guest.read("/sys/kernel/mm/transparent_hugepage/enabled")
    assert guest.read("/proc/sys/kernel/yama/ptrace_scope") == "1"
    assert guest.shell("echo /sys/class/net/*").output == "/sys/class/net/lo"


def test_a_unit_with_a_limit_and_a_private_tmp_is_found_read_and_attached_to(guest):
    target = start_jvm(guest, "found", "Idle")
    counters = f"/tmp/hsperfdata_{USER}/{target.pid}"
    guest.shell(f"test ! -e {counters} && test -e /proc/{target.pid}/root{counters}")

    [listed] = guest.document("list")["targets"]
    [row] = listed["panes"]["targets"]["rows"]
    assert (row["pid"], row["name"], row["user"], row["memory_limit"]) == (target.pid, "Idle", USER, ROOMY)
    assert ROOMY - row["rss"] - 16 * MIB < row["headroom"] < ROOMY and row["compiles"] is not None

    [row] = guest.rows(target, "targets", "--no-attach")
    assert row["memory"] is True and 0 < row["code_cache"] < 0.1

    guest.run("jittop", "ceiling", "set", target, "a.B::c", "--nodes", "15000")
    ceilings = [(row["pattern"], row["kind"], row["value"]) for row in guest.rows(target, "ceilings")]
    assert ceilings == [("a.B::c", "nodes", 15000)]
    target.send("still")
    target.wait_to_print("ALIVE still")


def test_the_shipped_service_answers_only_with_its_token(guest):
    target = start_jvm(guest, "served", "Idle")
    guest.run("systemctl", "start", "jittop")
    try:
        status, body = guest.wait_for(lambda: guest.get(SERVICE_PORT, "/v1/snapshot"), "the service to listen")
        assert status == 401 and "Idle" not in body
        assert guest.get(SERVICE_PORT, "/v1/snapshot", "Authorization: Bearer not-the-token")[0] == 401
        assert guest.run("stat", "--format=%a %U", "/var/lib/jittop/token").output == "600 root"

        login = f"Authorization: Bearer {guest.read('/var/lib/jittop/token')}"
        status, body = guest.get(SERVICE_PORT, "/v1/snapshot?pane=targets", login)
        assert status == 200, body
        assert [(each["pid"], each["name"]) for each in json.loads(body)["targets"]] == [(target.pid, "Idle")]

        # With the unit's few capabilities it reads another user's memory, and attaches for the ceilings.
        status, body = guest.get(SERVICE_PORT, f"/v1/snapshot?target={target.pid}&pane=targets&pane=ceilings", login)
        assert status == 200, body
        panes = json.loads(body)["targets"][0]["panes"]
        assert panes["targets"]["rows"][0]["memory"] is True and panes["ceilings"]["state"] == "ok", panes
    finally:
        guest.run("systemctl", "stop", "jittop")
    assert guest.run("systemctl", "is-failed", "jittop", status=None).output == "inactive"


def test_yama_closes_the_memory_to_the_jvms_own_user_and_a_report_says_so(guest):
    target = start_jvm(guest, "closed", "Idle")
    report = guest.run(*AS_USER, "jittop", "report", target.pid, "--for", "2s").output
    assert "[clear] It is not the JIT" in report
    assert "its memory is not read: kernel.yama.ptrace_scope is 1; run jittop as root" in report
    assert "ptrace_scope is 1" in guest.run(*AS_USER, "jittop", "guard", target.pid, status=1).errors


def test_an_idle_jvm_in_huge_pages_raises_no_alarm(guest):
    target = start_jvm(guest, "idle", "-Xms192m", "-Xmx192m", "-XX:+AlwaysPreTouch", "Idle")
    assert huge_bytes(guest, target) > 128 * MIB
    [seen] = guest.document("check", target, "--for", "3s")["targets"]
    assert (seen["verdict"], seen["alerts"]) == ("clear", [])
    areas = areas_of(seen)
    assert areas["heap"] == pytest.approx(192 * MIB, rel=0.02) and areas["compiler"] < 4 * MIB
    assert sum(areas.values()) == pytest.approx(seen["panes"]["targets"]["rows"][0]["rss"], rel=0.03)


def test_unguarded_hog_is_killed_and_its_compile_is_blamed(guest):
    target = start_jvm(guest, "unguarded", "CheckedHog", limit=DEADLY)
    checker = start_check(guest, target)
    target.send()
    status, seen = outcome_of(checker)
    assert (target.show("Result"), int(target.show("ExecMainStatus"))) == ("oom-kill", signal.SIGKILL)
    assert (status, seen["verdict"]) == (3, "at-fault"), seen["summary"]
    assert "killed for lack of memory while it was compiling Hog::hog" in alerts_of(seen)["target-ended"]["evidence"]
    # Huge pages must neither hide most of the compile nor make it larger than the cgroup.
    [growth] = [row["growth"] for row in seen["panes"]["compiles"]["rows"] if row["method"] == "Hog::hog"]
    assert DEADLY / 2 < growth < DEADLY


@pytest.mark.parametrize("script", [[], ["bash", "/opt/guest/start.sh"]], ids=["java", "start script"])
def test_an_ordinary_users_guard_is_let_in_under_yama(guest, script):
    target = start_jvm(guest, f"wrapped-{len(script)}", "Idle", wrapper=["jittop", "guard", "--", *script])
    guest.wait_for(lambda: "(Idle)" in target.output(), target.output)
    assert "guarding it" in target.output()


def test_an_ordinary_users_guard_saves_hog(guest):
    log = "/var/lib/guarded/events"
    settings = {"StateDirectory": "guarded", "Environment": "XDG_STATE_HOME=/var/lib/guarded"}
    wrapper = ["jittop", "guard", "--log", log, "--"]
    target = start_jvm(guest, "guarded", "CheckedHog", wrapper=wrapper, limit=DEADLY, **settings)

    def events(*kinds):
        told = map(json.loads, guest.read(log).splitlines())
        return [event for event in told if not kinds or event["event"] in kinds]

    guest.wait_for(events, "the guard's first event")
    assert re.search(r"CapEff:\s+0+\n", guest.read(f"/proc/{target.pid}/status"))
    target.send()
    guest.wait_for(lambda: events("stopped") or not target.alive(), events)
    assert [(event["method"], event["cause"]) for event in events("stopped")] == [("Hog::hog", "headroom")]
    target.send()
    target.wait_to_print("RIGHT")
    assert "\noom_kill 0" in guest.read("/sys/fs/cgroup/system.slice/guarded.service/memory.events")


@pytest.mark.parametrize("restart", ["no", "always"])
def test_an_oom_kill_is_told_after_systemd_has_removed_the_cgroup(guest, restart):
    """jittop is held until the cgroup is gone or, after a restart, another of that name has taken its place."""
    leak = ["-XX:MaxDirectMemorySize=1g", "DirectLeak", "600", "wait"]
    target = start_jvm(guest, f"leak-{restart}", *leak, limit=DEADLY, Restart=restart)
    checker = start_check(guest, target)
    await_all_clear(guest, target)
    cgroup = f"/sys/fs/cgroup/system.slice/{target.name}.service"
    is_over = f"[ ! -e {cgroup} ]" if restart == "no" else f"grep -qvx {target.pid} {cgroup}/cgroup.procs"
    guest.shell(f"""echo go 1<>{target.input}
        while [ "$(<{cgroup}/memory.current)" -lt {DEADLY - 32 * MIB} ]; do sleep 0.05; done
        kill -STOP {checker.pid}
        until {is_over}; do sleep 0.1; done
        kill -CONT {checker.pid}""")
    status, seen = outcome_of(checker)
    assert "The cgroup counted an OOM kill" in seen["ending"] and "::" not in seen["ending"]
    assert (status, seen["verdict"]) == (3, "clear"), seen["summary"]
    assert "a limit of 160M" in alerts_of(seen)["target-ended"]["evidence"]
    assert "it was killed for lack of memory" in seen["summary"]  # how much growth it saw before it was held varies


def test_a_unit_that_is_stopped_is_not_taken_for_killed(guest):
    target = start_jvm(guest, "stopped", "Idle")
    checker = start_check(guest, target)
    target.stop()
    status, seen = outcome_of(checker)
    assert (status, seen["state"], seen["alerts"]) == (0, "gone", []) and "an OOM kill" not in seen["ending"]
