"""What a release promised: a program written against it keeps working, and what it stored opens whole.

Each .txt file of fixtures/release lists facts about the released program, one a line. A test observes today's program
in the same words, and fails if a line has gone. With JITTOP_PIN=1 it adds today's lines, which pins a new release.
The other files there were written by the released program, and never change.
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess

import pytest
from harness import BUILD, FIXTURES, ROOT, document, jittop, rows, wait_for
from harness.java import any_jdk, on_jdks
from harness.web import READ_TOKEN

RELEASE = FIXTURES / "release"
RECORDING = FIXTURES / "recordings" / "version-1.jittop"
TABLE = FIXTURES / "hotspot" / "memory-25.txt"
EXAMPLE = BUILD / "tui" / "jittop-probe-example"
# The changes that the released program made when it wrote directives.json and undo.json.
CHANGES = [
    ["a.B::c", "--nodes", "15000"],
    ["a.B::c", "--nodes", "20000"],
    ["d.E::f(I)V", "--exclude", "--compiler", "all"],
    ["g.*", "--nodes", "30000"],
]
CEILINGS = {
    ("a.B::c", "nodes", 20000, "c2", "jittop", "active"),
    ("d.E::f(I)V", "exclude", None, "all", "jittop", "active"),
    ("g.*::*", "nodes", 30000, "c2", "jittop", "active"),
}


def assert_holds(name, observed):
    path = RELEASE / f"{name}.txt"
    released = set(path.read_text().splitlines()) if path.exists() else set()
    if os.environ.get("JITTOP_PIN"):
        released |= set(observed)
        path.write_text("".join(f"{line}\n" for line in sorted(released)))
    assert released and sorted(released - set(observed)) == []


def fields(value, path):
    """Each field's path and JSON type."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")
    else:
        kinds = {bool: "boolean", int: "number", float: "number", str: "string", type(None): "null"}
        yield f"{path} {kinds[type(value)]}"


def envelope(value, path):
    """The fields outside panes. Whether one is null differs from run to run, so types are left out."""
    return {line.split()[0] for line in fields(value, path) if ".panes." not in line}


def completions(*words):
    return [line.split("\t")[0] for line in jittop("--complete", *words).stdout.splitlines()]


def ceilings(target):
    names = ("pattern", "kind", "value", "compiler", "owner", "state")
    return {tuple(row[name] for name in names) for row in rows(target, "ceilings")}


@pytest.fixture
def every_column(tmp_path):
    """A snapshot's JSON with one row in each pane and child table, and a value in each column."""
    jittop("record", TABLE, "--output", tmp_path / "declared.jittop", "--for", "300ms")
    with contextlib.closing(sqlite3.connect(tmp_path / "declared.jittop")) as database:
        declared = database.execute("SELECT pane, id, unit FROM columns ORDER BY pane, position").fetchall()
    panes = {}
    for name, column, unit in declared:
        pane, _, child = name.partition("/")
        row = panes.setdefault(pane, {"rows": [{"detail": {}}]})["rows"][0]
        if child:
            row = row["detail"].setdefault(child, {"rows": [{}]})["rows"][0]
        row[column] = "x" if unit in ("text", "method") else 1
    alert = {"rule": "compile-memory", "subject": "x", "state": "firing", "since": "2026-01-05T17:04:31.000Z"}
    target = {"id": "x", "pid": 1, "name": "x", "runtime": "hotspot", "version": "25", "panes": panes}
    path = tmp_path / "every.json"
    path.write_text(json.dumps({"schema": 1, "targets": [{**target, "alerts": [alert]}]}))
    return path, declared


def test_commands_and_flags():
    observed = set()
    for command in ["", *re.findall(r"^  ([a-z]+) +[A-Z]", jittop("--help").stdout, re.M)]:
        text = jittop(*command.split(), "--help").stdout
        for short, long, value in re.findall(r"^  (?:(-\w), )?(--[a-z-]+)(=?)", text, re.M):
            observed |= {f"{command or 'console'} {flag}{value}" for flag in (short, long) if flag}
    for command in ["ceiling", "knob"]:
        observed |= {f"{command} {verb}" for verb in completions(command, "")}
    observed |= {f"--pane {name}" for name in completions("--pane", "")}
    assert_holds("commands", observed)


@pytest.mark.parametrize(
    ("status", "arguments"),
    [
        (0, ["--version"]),
        (0, ["snapshot", f"file:{TABLE}", "--format", "csv", "--pane", "memstat"]),
        (0, ["snapshot", TABLE, "--pane", "codecache"]),
        (0, ["diff", TABLE, TABLE, "--fail-if", "memory_change>0"]),
        (1, ["snapshot", "file:/no/such/file"]),
        (1, ["check", "name:no such program"]),
        (1, ["ceiling", "set", RECORDING, "a.B::c", "--exclude"]),
        (2, ["snapshot"]),
        (2, ["list", "--no-such-flag"]),
        (2, ["snapshot", TABLE, "--pane", "no-such-pane"]),
        (3, ["check", RECORDING]),
        (3, ["diff", TABLE, RECORDING, "--fail-if", "memory_b>1M"]),
    ],
)
def test_exit_codes(status, arguments):
    jittop(*arguments, status=status)


def test_columns_keep_their_names_types_and_units(every_column):
    path, declared = every_column
    panes = ",".join(completions("--pane", ""))
    printed = document("snapshot", path, "--pane", panes, "--detail")["targets"][0]["panes"]
    compared = document("diff", path, path)["targets"][0]["panes"]
    observed = {line for name, pane in (printed | compared).items() for line in fields(pane, name)}
    assert_holds("json-panes", {line for line in observed if not line.endswith(" null")})
    assert_holds("units", {" ".join(column) for column in declared})


def test_json_documents_and_routes(jvm, spawn, serve):
    target, example = jvm(any_jdk(), "Idle"), spawn(EXAMPLE)
    server = serve(target, example, "--allow-changes")
    observed = envelope(document("snapshot", RECORDING), "replay")
    observed |= envelope(document("check", RECORDING, status=3), "check")
    observed |= envelope(document("knob", "list", example), "knob")
    observed |= envelope(document("ceiling", "set", target, "a.B::c", "--exclude"), "ceiling")
    observed |= envelope(document("ceiling", "export", target), "export")
    query = f"target={target.pid}&pane=ceilings&filter=a&sort=kind&reverse&top=1&detail=first&attach=yes"
    observed |= envelope(server.json(f"/v1/snapshot?{query}"), "snapshot")
    server.json(f"/v1/snapshot?lenient=yes&{query}&unknown=1")

    def act(who, action, status=200, **arguments):
        request = {"target": str(who.pid), "action": action, "arguments": arguments, "dry_run": True}
        return envelope(server.json("/v1/actions", request, status=status), f"{action}:{status}")

    knob = rows(example, "knobs")[0]
    observed |= act(target, "ceiling.set", pattern="a.B::d", nodes=9000, compiler="c2")
    observed |= act(target, "ceiling.set", 409, pattern="a.B::d", memory=20 << 20)
    observed |= act(target, "ceiling.set", 400, exclude=True)
    observed |= act(target, "ceiling.remove", pattern="a.B::c", kind="exclude", compiler="c2")
    observed |= act(target, "ceiling.clear")
    observed |= act(target, "ceiling.restore", ceilings=[{"pattern": "a.B::c", "kind": "exclude", "value": None}])
    observed |= act(example, "knob.set", name=knob["name"], value=knob["value"])
    observed |= act(target, "savers.dump", 409)
    for action in ["deopts.trace", "inlining.trace", "profile.record"]:
        observed |= act(target, action, on=True)
    # Only the recording has the same alerts in each run.
    assert_holds("json-documents", {line for line in observed if ".alerts" not in line or line.startswith("check")})
    assert server.json("/v1/snapshot", token=None, status=401)["error"]["code"] == "unauthorized"
    assert server.json("/v1/actions", {}, token=READ_TOKEN, status=403)["error"]["code"] == "forbidden"
    assert server.json("/v1/snapshot?target=nobody", status=404)["error"]["code"] == "not_found"


def test_metrics_keep_their_names_types_and_labels(every_column, serve):
    server = serve(every_column[0])
    wait_for(lambda: b"jittop_memstat" in server.request("/metrics").body, "the first sample")
    text = server.request("/metrics").body.decode()
    observed = set(re.findall(r"^# TYPE (.*)", text, re.M))
    for name, labels in re.findall(r"^(\w+)\{(.*)\}", text, re.M):
        observed |= {f"{name} label {label}" for label in re.findall(r'(\w+)="', labels)}
    assert_holds("metrics", observed)


def test_keys_and_alert_rules(terminal):
    screen = terminal(200, 200).start(TABLE).expect("memstat").press("?").expect("To change a key")
    rules, keys = re.search(r"── Alert rules.*?\n(.*?)── To change a key.*?\n(.*?)\n\n", screen.screen(), re.S).groups()
    observed = set()
    for action, bound in re.findall(r"([a-z][a-z-]+) = (\S+(?: (?![a-z][a-z-]+ = )\S+)*)", keys):
        observed |= {f"key {key} {action}" for key in bound.split()}
    for rule, level in re.findall(r"^ +([a-z-]+) +((?:over|under) \S+):", rules, re.M):
        observed.add(f"rule {rule} {level}")
    assert_holds("keys", observed)


def test_configuration_and_kept_thresholds(tmp_path, monkeypatch):
    """config.ini has every key that the release read."""
    shutil.copytree(RELEASE / "state", tmp_path / "state" / "jittop")
    for name, text in [("token", "0123456789"), ("basic", "a:b"), ("ca.pem", "")]:
        (tmp_path / name).write_text(text)
    shutil.copy(TABLE, tmp_path / "memory.txt")
    monkeypatch.chdir(tmp_path)
    found = document("snapshot", "@files", "--config", RELEASE / "config.ini")["targets"][0]
    assert {alert["rule"] for alert in found["alerts"]} == {
        "compile-memory",
        "threshold:memstat.nodes",
        "threshold:memstat.peak",
    }


def test_the_probes_symbols_and_declarations():
    library = BUILD / "core" / "probe" / "libjittop-probe.so.1"
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", "-j", library], text=True).split()
    assert_holds("probe-symbols", {name for name in symbols if name.startswith("jittop_")})
    header = ROOT / "core" / "probe" / "jittop-probe.h"
    subprocess.run(["cc", "-Werror", "-fsyntax-only", "-include", header, "-xc", RELEASE / "probe.inc"], check=True)


def test_every_sample_of_a_recording_opens_whole():
    """The digest covers each cell of each sample, in the columns that the release had."""
    with contextlib.closing(sqlite3.connect(f"file:{RECORDING}?immutable=1", uri=True)) as database:
        declared = database.execute("SELECT pane, id FROM columns WHERE pane NOT LIKE '%/%' ORDER BY 1, 2").fetchall()
    printed = jittop("snapshot", RECORDING, "--at", "0s", "--count", "0", "--format", "json").stdout
    observed = set()
    for sample in map(json.loads, printed.splitlines()):
        panes = sample["targets"][0]["panes"]
        cells = [
            sorted(json.dumps([row["key"], row[column]]) for row in panes[pane]["rows"])
            for pane, column in declared
            if pane != "stacks"
        ]
        observed.add(f"{sample['time']} {hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]}")
    assert_holds("recording", observed)


@on_jdks(11, 17, 25)
def test_released_ceilings_are_listed_and_undone_by_the_released_journal(jvm, jdk, tmp_path):
    target = jvm(jdk, "Idle")
    untouched = target.directives()
    assert "added" in target.jcmd("Compiler.directives_add", RELEASE / "directives.json")
    assert ceilings(target) == CEILINGS
    target_id = document("snapshot", target, "--pane", "targets")["targets"][0]["id"]
    journal = tmp_path / "state" / "jittop" / "undo" / hashlib.sha256(f"\n{target_id}".encode()).hexdigest()
    journal.parent.mkdir(parents=True)
    shutil.copy(RELEASE / "undo.json", journal)
    for _ in CHANGES[1:]:
        jittop("ceiling", "undo", target)
    assert ceilings(target) == {("a.B::c", "nodes", 15000, "c2", "jittop", "active")}
    jittop("ceiling", "undo", target)
    assert target.directives() == untouched


@on_jdks(25)
def test_a_ceilings_directive_is_still_the_released_one(jvm, jdk):
    """Two versions of jittop may share one JVM."""
    released, today = jvm(jdk, "Idle"), jvm(jdk, "Idle")
    released.jcmd("Compiler.directives_add", RELEASE / "directives.json")
    for change in CHANGES:
        jittop("ceiling", "set", today, *change)
    assert today.directives().splitlines()[1:] == released.directives().splitlines()[1:]


def test_csv_columns_keep_their_places():
    observed = set()
    for name in [*document("snapshot", TABLE)["targets"][0]["panes"], "stacks"]:
        heading = jittop("snapshot", TABLE, "--pane", name, "--format", "csv", status=None).stdout.splitlines()[0]
        observed |= {f"{name} {place} {column}" for place, column in enumerate(heading.split(","), 1) if place > 2}
    assert_holds("csv-columns", observed)
