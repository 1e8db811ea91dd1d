"""Targets that die, are replaced, or lay traps in their /tmp. Each runs in namespaces of its own."""

import csv
import json
import os
import re
import threading
from pathlib import Path

import pytest
from harness import JITTOP, Stream, as_root, jittop, mishaps, pane, refusal, rows, wait_for
from harness.java import any_jdk, homes, tool
from workloads import truffle_lines

NAME = 'a\x1b]0;owned\x07\x1b[2J"q\\ \xe9'.encode("latin-1")


@as_root
@pytest.mark.parametrize("newcomer", ["jvm", "sleep"])
def test_nothing_reaches_a_process_that_took_the_pid(newcomer, classes, terminal, tmp_path):
    """The console's ceiling is confirmed after its JVM has died, and another process has been given the same pid."""
    java = f"{tool(any_jdk(), 'java')} -cp {classes} Idle"
    second = java if newcomer == "jvm" else "env --default-signal=QUIT sh -c 'echo READY; exec sleep 600'"
    (tmp_path / "scene.sh").write_text(f"""cd {tmp_path}; mkfifo in go; exec 3<>in
        start() {{ echo 4241 > /proc/sys/kernel/ns_last_pid; "$@" <in >log 2>&1 & }}
        mount -t tmpfs none /dev/shm
        (start {java}; until grep -q READY log; do sleep 0.05; done; touch first
         read -r _ <go; kill -9 4242; wait; : >log; rm -f /tmp/.java_pid4242
         start {second}; echo $! >pid; wait) 2>shell.log &
        until [ -e first ]; do :; done
        {JITTOP} 4242 --interval 1h --pane limits
        {JITTOP} ceiling list 4242 >ceilings 2>&1; kill 4242 && echo SURVIVED; sleep 600""")
    screen = terminal()
    screen.shell(f"unshare --pid --fork --kill-child --mount-proc bash {tmp_path}/scene.sh")
    screen.expect("No ceiling is in force").press("c").type("9000n\n").expect("y confirms")
    (tmp_path / "go").write_text("\n")
    wait_for(lambda: (tmp_path / "pid").exists() and "READY" in (tmp_path / "log").read_text(), "the newcomer")
    assert (tmp_path / "pid").read_text() == "4242\n"
    screen.press("y").expect("Failed: process 4242 has ended").press("q").expect("SURVIVED")
    assert (tmp_path / "log").read_text() == "READY\n" and "9000" not in (tmp_path / "ceilings").read_text()


def test_a_jvm_that_is_stopped_and_then_killed(jvm):
    target = jvm(any_jdk(), "Idle")
    with Stream(target, "--pane", "codecache,rings", "--timeout", "1s") as stream:
        target.freeze()
        next(sample for sample in stream if sample["panes"]["rings"]["state"] == "stale")
        target.process.kill()
        last = next(sample for sample in stream if sample["state"] == "gone")
    assert (
        last["panes"]["codecache"]["state"] == "stale"
        and last["panes"]["codecache"]["rows"]
        and "has ended" in last["ending"]
    )


@pytest.mark.usefixtures("closed_memory")
def test_a_jvm_killed_in_mid_reply(jvm):
    target = jvm(any_jdk(17), "FalseListener", arguments=["0\nCodeHeap 'x': size=1Kb dies"])
    message = refusal("snapshot", target, "--pane", "codecache")
    assert ("cut off" in message or "has ended" in message) and target.process.wait(30) == -9
    Path(f"/tmp/.java_pid{target.pid}").unlink()


@pytest.mark.usefixtures("closed_memory")
def test_counters_that_shrink_while_they_are_read(jvm):
    """The JVM is stopped meanwhile, since its own mapping would fault."""
    target = jvm(any_jdk(), "Idle")
    [file] = Path("/tmp").glob(f"hsperfdata_*/{target.pid}")
    target.freeze()
    whole = file.read_bytes()
    with (
        Stream(target, "--pane", "targets", "--no-attach", interval="50ms") as stream,
        file.open("r+b", buffering=0) as counters,
    ):
        for size in [len(whole) // 4, 100, 8, 0]:
            counters.truncate(size)
            next(stream)
        stream.until("targets", lambda row: row["compiles"] is None and row["access"] == "proc")
        counters.write(whole)
        stream.until("targets", lambda row: row["compiles"] is not None)


@as_root
@pytest.mark.parametrize("trap", ["symlink", "fifo", "other owner", "hard link"])
@pytest.mark.parametrize(
    "name",
    [
        ".attach_pid{}",
        ".java_pid{}",
        ".jittop_attach_pid{}",
        ".jittop_ceilings_pid{}",
        ".jittop_directives_pid{}",
        ".jittop_trace_pid{}_0",
        "hsperfdata_root/{}",
    ],
)
def test_a_trap_in_the_targets_tmp_leads_nowhere(jvm, tmp_path, trap, name):
    target = jvm(any_jdk(), "Idle")
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "precious").write_text("precious")
    path = Path("/tmp") / name.format(target.pid)
    path.unlink(missing_ok=True)
    if trap == "symlink":
        path.symlink_to(outside if "trace" in name else outside / "made")
    elif trap == "fifo":
        os.mkfifo(path)
    elif trap == "hard link":
        path.hardlink_to(outside / "precious")
    else:
        path.write_text("theirs")
        os.chown(path, 12345, 12345)
    try:
        for command in [
            ["ceiling", "set", target, "a.B::c", "--nodes", "9000"],
            ["check", target, "--trace", "--for", "0s"],
        ]:
            assert jittop(*command, "--timeout", "2s", status=None, timeout=30).returncode in (0, 1)
        assert [(each.name, each.read_text()) for each in outside.iterdir()] == [("precious", "precious")]
        assert trap != "other owner" or path.read_text() == "theirs"
        target.assert_unharmed()
    finally:
        path.unlink(missing_ok=True)


@as_root
def test_a_tmp_that_links_out_stays_inside_the_targets_root(classes, spawn, tmp_path):
    """The JVM's /tmp is a link to /var/tmp, which also exists outside its root."""
    root = tmp_path / "root"
    (root / "var" / "tmp").mkdir(parents=True)
    home = homes()[any_jdk()]
    shared = " ".join(f"'{path}'" for path in ["/usr", "/lib", "/lib64", "/proc", "/dev"] if Path(path).exists())
    script = f"""for d in {shared}; do mkdir -p {root}$d; mount --rbind $d {root}$d; done
        cp {classes}/Idle*.class {root}; mkdir {root}/jdk; mount --rbind {home} {root}/jdk
        ln -s /var/tmp {root}/tmp; exec chroot {root} /jdk/bin/java -cp / Idle"""
    target = spawn("unshare", "--mount", "sh", "-c", script)
    assert pane(target, "deopts", "--trace", "--for", "0s")["partial"].startswith("counting")
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "9000")
    assert (root / "var" / "tmp" / f".java_pid{target.pid}").exists() and not list(
        Path("/var/tmp").glob(f".*pid{target.pid}*")
    )


def test_hostile_names_in_logs_stay_text_everywhere(tmp_path, serve, terminal):
    log = tmp_path / "engine.log"
    log.write_bytes(
        b"".join(truffle_lines.split(i, "=NAME", "NAME").encode().replace(b"NAME", NAME) for i in range(240))
    )
    jittop("record", log, "--output", tmp_path / "x.jittop", "--for", "300ms")
    for file in [log, tmp_path / "x.jittop"]:
        printed = [
            jittop("snapshot", file, "--pane", "splits", "--format", form).stdout for form in ["text", "json", "csv"]
        ]
        assert not re.search("[\x00-\x09\x0b-\x1f]", "".join(printed) + jittop("check", file, status=None).stdout)
        assert json.loads(printed[1])["targets"][0]["panes"]["splits"]["rows"][0]["name"] == "=" + NAME.decode(
            errors="replace"
        )
        assert next(csv.DictReader(printed[2].splitlines()))["name"].startswith("'=a")
    server = serve(log)
    metrics = wait_for(
        lambda: re.findall(r"^jittop_splits_splits_total.*", server.request("/metrics").body.decode(), re.M), "metrics"
    )
    assert re.fullmatch(r'\w+\{(\w+="([^"\\\x00-\x1f]|\\["\\])*",?)+\} 240', metrics[0])
    screen = terminal().start(log).expect("0;owned").press("5", "Enter").expect("call sites")
    assert "owned" not in screen.tmux("display", "-p", "#{pane_title}")


def test_two_consoles_change_one_jvm_at_once(jvm, terminal):
    target = jvm(any_jdk(), "Idle")
    screens = [terminal().start(target, "--pane", "limits").expect("No ceiling") for _ in range(2)]
    for turn in range(4):
        for i, screen in enumerate(screens):
            screen.press("c").type(f"9000n a.B::m{turn}x{i}\n").expect(f"m{turn}x{i}.*\\?")
        pressing = [threading.Thread(target=screen.press, args=["y"]) for screen in screens]
        [thread.start() for thread in pressing]
        for i, screen in enumerate(screens):
            screen.expect(f"Done: .*m{turn}x{i}")
    assert len(rows(target, "ceilings")) == 8


@pytest.mark.usefixtures("closed_memory")
def test_running_compiles_are_read_before_ended_ones(jvm):
    """Otherwise a compile that ended between the two would be in neither."""
    target = jvm(any_jdk(), "Idle")
    sent = jittop("snapshot", target, "--pane", "targets,memstat", env=mishaps(SHOW_REQUESTS="1")).stderr
    assert sent.index("Compiler.queue") < sent.index("Compiler.memory")
