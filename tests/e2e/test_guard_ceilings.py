"""What the guard remembers, its standing ceilings, and how people see and change both."""

import csv
import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import FIXTURES, JITTOP, document, jittop, refusal, wait_for
from harness.java import ARMED, any_jdk, on_jdks, tool

RENDER = "com.acme.Report::render(I)V"
EVALUATE = "com.acme.Rules::evaluate"
HOG = "Hog::hog"


@pytest.fixture
def store():
    path = Path(os.environ["XDG_STATE_HOME"]) / "jittop" / "guard"
    path.mkdir(parents=True)
    return path


@pytest.fixture
def pinned(store):
    shutil.copytree(FIXTURES / "guard", store, dirs_exist_ok=True)
    return store


@pytest.fixture
def remember(store):
    def write(version, application, *methods):
        whose = {"application": application, "version": version, "user": os.geteuid()}
        group = hashlib.sha256(json.dumps([*whose.values()], separators=(",", ":")).encode()).hexdigest()[:16]
        for number, method in enumerate(methods):
            entry = {"format": 1, **whose, "method": method, "reason": "stopped", "time": "2026-01-05T17:04:31Z"}
            (store / f"{group}-{number}.json").write_text(json.dumps(entry))
        return group

    return write


def version_of(jdk):
    banner = subprocess.run([tool(jdk, "java"), "-fullversion"], capture_output=True, text=True).stderr
    return re.search(r'"([^"+-]+)', banner)[1]


class Guard:
    """A guard on one target, or around a command."""

    def __init__(self, spawn, log, *arguments):
        self.log = log
        self.program = spawn(JITTOP, "guard", "--log", log, *arguments, ready=None)

    def events(self, kind):
        lines = self.log.read_text().split("\n")[:-1] if self.log.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def wait(self, kind, count=1):
        wait_for(lambda: len(self.events(kind)) >= count, lambda: f"{count} {kind} in {self.program.output()}")
        return self.events(kind)


@pytest.fixture
def guard(spawn, started, tmp_path):
    return lambda *arguments: Guard(spawn, tmp_path / f"events{len(started)}.json", *arguments)


def listed(target):
    table = document("ceiling", "list", target)["targets"][0]["panes"]["ceilings"]
    return {(row["pattern"], row["kind"]): (row["value"], row["owner"]) for row in table["rows"]}


def remembered(*name):
    return [method["pattern"] for method in document("guard", "--list", *name)["methods"]]


def test_list_and_forget(pinned):
    assert document("guard", "--list", "SHOP")["methods"][1] == {
        "key": "fc2d2aa078c49d6c-e90c546bb34d079b.json",
        "application": "com.acme.Shop",
        "version": "21.0.10",
        "user": 1000,
        "reason": "stopped",
        "growth": 512 << 20,
        "time": "2026-01-05T17:04:31.000Z",
        "method": RENDER,
        "pattern": RENDER,
    }
    assert re.search(r"com.acme.Shop +21.0.10 +1000 +stopped +512M .*render", jittop("guard", "--list").stdout)
    table = csv.DictReader(jittop("guard", "--list", "--format", "csv").stdout.splitlines())
    assert [row["reason"] for row in table] == ["killed", "stopped"]
    assert "remembers no method" in jittop("guard", "--list", "bank").stderr

    assert "would forget 2" in jittop("guard", "--forget", "*", "--dry-run").stderr
    assert "--readonly" in refusal("guard", "--forget", "*", "--readonly")
    assert "no such method" in refusal("guard", "--forget", RENDER, "bank")
    assert "wrong pattern" in refusal("guard", "--forget", "Report", status=2)
    assert "only one" in refusal("guard", "--list", "--export", status=2)
    assert "no command" in refusal("guard", "--list", "--", "true", status=2)
    assert remembered() == [EVALUATE, RENDER]
    jittop("guard", "--forget", "com.acme.Report.render", "name:shop")
    assert remembered() == [EVALUATE]

    (pinned / "notes.txt").write_text("mine")
    assert "guard/notes.txt: it is damaged" in jittop("guard", "--forget", "*").stderr
    assert [path.name for path in pinned.iterdir()] == ["notes.txt"]


@on_jdks(11, 17, 21, 25, quick=21)
def test_an_export_is_taken_at_launch_and_binds_c2_alone(jvm, jdk, remember, tmp_path):
    remember(version_of(jdk), "Idle", RENDER, "a.Rule/0x0000000800c01200::run()V", "a.B$$Lambda/0x01::get()I")
    flags = jittop("guard", "--export", "idle").stdout.split()
    assert len(flags) == 4 and not any("exclude" in flag for flag in flags)
    jvm(jdk, "Idle", *flags).assert_unharmed()
    flags = document("guard", "--export", "--directives", tmp_path / "kept.json")["flags"]
    assert all("c1" not in directive for directive in json.loads((tmp_path / "kept.json").read_text()))
    assert {pattern for pattern, _ in listed(jvm(jdk, "Idle", *flags))} == set(remembered())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[ceilings]\nlimit = 3 *", "has no 'limit'"),
        ("[ceilings]\nexclude =", "needs a pattern"),
        ("[ceilings]\nmemory = 64M", "needs a pattern"),
        ("[ceilings]\nnodes = a.B::c", "needs a value"),
        ("[ceilings]\nnodes = 20M *", "takes a count"),
        ("[ceilings]\nmemory = 64 *", "did you mean 64M"),
        ("[ceilings]\nmemory = 2G *", "order to crash"),
        ("[ceilings]\nexclude = com.acme.Rules", "names no method"),
        ("[ceilings shop*]\nexclude = *", "one part of a name"),
        ("[ceilings org.springframework.boot.loader.launch.JarLauncher]\nexclude = *", "any part"),
    ],
)
def test_a_wrong_standing_ceiling_is_reported_with_its_line(configure, text, message):
    path = configure(text)
    said = refusal("guard", "--list", status=2)
    assert f"{path}:2: " in said and message in said


@on_jdks(11, 17, 21, 25, quick=25)
def test_ceilings_are_set_as_a_jvm_starts_and_can_be_changed(guard, jdk, classes, configure, remember):
    configure("""[ceilings IDLE]
        nodes = 9000 a.B::c, 'a.B::d'
        [ceilings]
        nodes = 20k a.B::c
        memory = 64 MB *
        [ceilings bank]
        exclude = *""")
    remember(version_of(jdk), "Idle", RENDER)
    armed = jdk >= 22
    running = guard("--", tool(jdk, "java"), *ARMED * armed, "-cp", classes, "Idle")
    target = running.program
    events = running.wait("ceiling", 3 + armed)
    assert events[0]["method"] == RENDER and "stopped before" in events[0]["message"]
    assert "standing" in events[1]["message"]
    expected = {
        (RENDER, "exclude"): (None, "guard"),
        ("a.B::c", "nodes"): (9000, "guard"),
        ("a.B::d", "nodes"): (9000, "guard"),
    }
    if armed:
        expected["*::*", "memory"] = (64 << 20, "guard")
    else:
        wait_for(lambda: "cannot set a memory ceiling of 64M" in target.output(), target.output)
    assert listed(target) == expected
    assert "nothing to undo" in refusal("ceiling", "undo", target)
    assert "a.B::d" in jittop("ceiling", "export", target).stdout

    assert f"jittop guard --forget '{RENDER}'" in jittop("ceiling", "remove", target, RENDER).stderr
    assert "config.ini" in jittop("ceiling", "set", target, "a.B::c", "--nodes", "30000").stderr
    assert listed(target)["a.B::c", "nodes"] == (30000, "jittop")
    jittop("ceiling", "undo", target)
    jittop("ceiling", "undo", target)
    assert listed(target) == expected
    jittop("ceiling", "clear", target)
    assert listed(target) == {} and "Full thread dump" not in target.output()


def test_the_guard_yields_to_people_and_to_other_guards(guard, jvm, configure):
    target = jvm(any_jdk(), "Idle")
    jittop("ceiling", "set", target, "raised.B::c", "--nodes", "30000")
    jittop("ceiling", "set", target, "low.*", "--nodes", "8000")
    jittop("ceiling", "set", target, "a.B::c(I)V", "--nodes", "8000")
    before = listed(target)
    standing = "[ceilings]\nnodes = 15000 raised.B::c low.B::c a.B::c\n"
    configure(standing)
    assert guard(target).wait("ceiling")[0]["method"] == "a.B::c"
    configure(standing + "exclude = last.B::c")
    assert [event["method"] for event in guard(target).wait("ceiling")] == ["last.B::c"]
    assert listed(target) == {
        **before,
        ("a.B::c", "nodes"): (15000, "guard"),
        ("last.B::c", "exclude"): (None, "guard"),
    }
    target.assert_unharmed()


def test_a_dry_run_does_not_attach_and_a_damaged_file_is_named(guard, jvm, remember, store):
    group = remember(version_of(any_jdk()), "Idle", RENDER)
    (store / f"{group}-cut.json").write_text('{"format":1,')
    target = jvm(any_jdk(), "Idle")
    running = guard(target, "--dry-run")
    assert running.wait("would-set")[0]["method"] == RENDER
    assert any(f"{group}-cut.json" in event["message"] for event in running.events("refused"))
    running.program.end()
    assert not target.listens()


@pytest.mark.parametrize(
    ("jdk", "flags", "options", "cause"),
    [
        (None, ["-XX:+DisableAttachMechanism"], [], "DisableAttachMechanism"),
        pytest.param(None, [], ["--no-attach"], "--no-attach", marks=pytest.mark.slow),
        pytest.param(8, [], [], "JDK 8", marks=pytest.mark.slow),
    ],
)
def test_a_jvm_that_takes_no_ceiling_is_offered_the_export(guard, jvm, remember, jdk, flags, options, cause):
    target = jvm(jdk or any_jdk(), "Idle", *flags)
    remember(version_of(target.release), "Idle", RENDER, EVALUATE)
    running = guard(target, *options)
    (event,) = wait_for(lambda: [each for each in running.events("refused") if each.get("method")], "a refusal")
    assert "or 1 more" in event["message"] and cause in event["message"]
    assert "jittop guard --export Idle" in event["message"]
    target.assert_unharmed()


@pytest.mark.slow
@pytest.mark.parametrize("jdk", [17, 21, 25])
def test_a_stopped_method_is_excluded_at_the_next_start(guard, jdk, classes):
    command = ["--compile-memory", "64M", "--force", "--", tool(jdk, "java"), "-XX:+PrintCompilation", "-cp", classes]
    first = guard(*command, "Hog")
    first.program.send()
    first.wait("stopped")
    assert wait_for(remembered, "the method to be remembered") == [HOG]
    first.program.end()

    second = guard(*command, "Hog")
    assert second.wait("ceiling")[0]["method"] == HOG
    second.program.send()
    wait_for(lambda: re.search(r"Excluding compile: .*Hog::hog", second.program.output()), "the exclusion")
    assert not second.events("stopped")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["-Xrs"], ["-XX:-UsePerfData"], ["-Xshare:off"]])
@pytest.mark.parametrize("jdk", [11, 17, 25])
def test_an_early_attach_does_no_harm(guard, jdk, flags, classes, configure):
    configure("[ceilings]\nexclude = a.B::c")
    for _ in range(3):
        running = guard("--", tool(jdk, "java"), *flags, "-cp", classes, "Idle")
        running.wait("ceiling")
        running.program.send("still")
        running.program.wait_to_print("ALIVE still")
        assert "Full thread dump" not in running.program.output()
        running.program.end()
