"""Recording, replay and diff."""

import contextlib
import hashlib
import json
import os
import random
import re
import shutil
import signal
import sqlite3
import stat
import subprocess
import time
from datetime import datetime

import pytest
from harness import BUILD, FIXTURES, JITTOP, MIB, document, jittop, mishaps, refusal, rows, wait_for
from harness.java import ARMED, any_jdk, on_jdks

EXAMPLE = BUILD / "tui" / "jittop-probe-example"
VERSION_1 = FIXTURES / "recordings" / "version-1.jittop"
VERSION_2 = FIXTURES / "recordings" / "version-2.jittop"


@pytest.fixture
def record(spawn, tmp_path):
    def start(*arguments, name="out.jittop", **options):
        recorder = spawn(JITTOP, "record", *arguments, "--output", tmp_path / name, ready=None, **options)
        recorder.file = tmp_path / name
        return recorder

    return start


def target_in(file, *arguments):
    return document("snapshot", file, *arguments)["targets"][0]


def samples(file):
    return target_in(file, "--pane", "targets")["recording"]["samples"] if file.exists() else 0


def time_of(sample):
    return datetime.fromisoformat(sample["time"].replace("Z", "+00:00")).timestamp()


def wait_until_it_spans(file, seconds):
    """Waits until the recording has grown by that much of its own time, and returns the time of its last sample."""

    def end():
        return time_of(document("snapshot", file, "--pane", "targets"))

    wait_for(file.exists, "the file")
    wanted = end() + seconds
    return wait_for(lambda: (reached := end()) >= wanted and reached, f"{seconds} s of samples")


def kinds_of_marks(file):
    return (
        [mark["kind"] for mark in target_in(file, "--pane", "targets")["recording"]["marks"]] if file.exists() else []
    )


def grown_hog(file):
    return file.exists() and rows(file, "compiles", "--filter", "Hog::hog compiler=c2 growth>40M")


@on_jdks(21)
def test_the_last_sample_names_the_compile_that_a_kill_cut_short(jdk, jvm, record):
    target = jvm(jdk, "Hog")
    recorder = record(target, "--interval", "100ms")
    wait_for(recorder.file.exists, "the first sample")
    target.send()
    wait_for(lambda: grown_hog(recorder.file), "Hog's compile")
    target.process.kill()
    assert recorder.process.wait(30) == 0 and "It was compiling Hog::hog" in recorder.output()
    assert grown_hog(recorder.file) and stat.S_IMODE(recorder.file.stat().st_mode) == 0o600
    last = target_in(recorder.file)
    assert re.search(
        r"has ended. It was compiling Hog::hog, which had grown by ~\d+M in .* Its RSS was", last["ending"]
    )
    assert (last["state"], last["pid"], last["version"][:2]) == ("file", target.pid, "21")
    assert "recording" in refusal("ceiling", "set", recorder.file, "a.B::c", "--nodes", "9000")


@pytest.mark.slow
def test_replayed_tables_equal_the_live_ones(jvm, serve, tmp_path):
    target = jvm(any_jdk(), "JavacLoop", *ARMED * (any_jdk() >= 22), arguments=[60])
    server = serve(target, "--record", tmp_path / "out.jittop", "--interval", "200ms")
    panes = "targets,memstat,compiles,deopts,codecache,rings,ceilings"
    live = set()

    def has_seen_enough():
        [now] = server.json(f"/v1/snapshot?pane={panes}&detail=first")["targets"]
        if all(table["state"] == "ok" for table in now["panes"].values()):
            live.add(
                json.dumps(
                    {name: [{**row, "detail": None} for row in table["rows"]] for name, table in now["panes"].items()}
                )
            )
        return len(live) >= 25

    wait_for(has_seen_enough, lambda: f"25 different samples, after {len(live)}", timeout=120)
    server.end()
    printed = jittop(
        "snapshot", tmp_path / "out.jittop", "--at", "0s", "--count", "0", "--pane", panes, "--format", "json"
    ).stdout
    replayed = [json.loads(line)["targets"][0] for line in printed.splitlines()]
    assert [each["recording"]["sample"] for each in replayed] == list(range(1, len(replayed) + 1))
    assert live <= {
        json.dumps({name: [{**row, "detail": None} for row in table["rows"]] for name, table in each["panes"].items()})
        for each in replayed
    }
    moment = json.loads(printed.splitlines()[7])["time"]
    assert target_in(tmp_path / "out.jittop", "--at", moment, "--pane", panes)["panes"] == replayed[7]["panes"]


def test_samples_are_committed_one_by_one(spawn, record):
    """A recorder that held samples back would lose them in a kill, and its file would grow by several at a time."""
    recorder = record(spawn(EXAMPLE), "--interval", "300ms")
    counts = set()

    def has_grown_by_one_twice():
        count = samples(recorder.file)
        counts.add(count)
        return count > 2 and {count - 2, count - 1} <= counts

    wait_for(has_grown_by_one_twice, lambda: f"three counts in a row among {counts}")


@pytest.mark.parametrize("times", [8, pytest.param(50, marks=pytest.mark.slow)])
def test_a_killed_recorder_leaves_a_file_that_opens(spawn, record, times):
    example = spawn(EXAMPLE)
    chance = random.Random(7)
    for i in range(times):
        recorder = record(example, "--interval", "50ms", "--max-size", "256K", name=f"{i}.jittop")
        committed = wait_until_it_spans(recorder.file, chance.uniform(0, 3 if i % 4 == 0 else 0.3))
        time.sleep(chance.uniform(0, 0.05))  # waits for nothing: it puts the kill anywhere in the interval
        recorder.process.kill()
        recorder.process.wait()
        last = document("snapshot", recorder.file, "--pane", "rings")
        assert time_of(last) >= committed
        assert last["targets"][0]["panes"]["rings"]["rows"]
        assert sqlite3.connect(recorder.file).execute("PRAGMA integrity_check").fetchone() == ("ok",)


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting needs root")
@pytest.mark.slow
def test_a_full_disk_is_named_and_earlier_samples_stay(spawn, tmp_path):
    (tmp_path / "disk").mkdir()
    script = """mount -t tmpfs -o size=128k none disk || exit
        "$0" record "$1" --interval 50ms -o disk/x; echo STATUS $?; cp disk/x* ."""
    result = subprocess.run(
        ["unshare", "-m", "sh", "-c", script, JITTOP, str(spawn(EXAMPLE))],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "STATUS 1" in result.stdout and "the disk is full" in result.stderr, result.stderr
    assert samples(tmp_path / "x") > 2 and rows(tmp_path / "x", "rings")


@pytest.mark.slow
def test_a_name_is_followed_across_restarts_with_its_changes(jvm, record, unique_main):
    recorder = record(f"name:{unique_main.name}", "--interval", "100ms")
    recorder.wait_to_print("waiting")
    first = jvm(any_jdk(), unique_main)
    wait_for(lambda: samples(recorder.file) > 1, "samples")
    jittop("ceiling", "set", first, "a.B::c", "--nodes", "9000")
    wait_for(lambda: "setting" in kinds_of_marks(recorder.file), "the mark")
    first.end()
    second = jvm(any_jdk(), unique_main)
    wait_for(lambda: target_in(recorder.file)["pid"] == second.pid, "the restart")
    recorder.process.send_signal(signal.SIGINT)
    assert recorder.process.wait(30) == 0
    text = jittop("snapshot", recorder.file).stdout
    assert (
        "setting: set nodes 9000 on a.B::c (c2)" in text
        and f"death: {first.pid} ({unique_main.name}) has ended." in text
    )
    assert [each["pid"] for each in document("check", recorder.file)["targets"]] == [first.pid, second.pid]


def test_recording_a_log_says_what_ends_it(tmp_path):
    log, file = tmp_path / "app.log", tmp_path / "out.jittop"
    log.write_text("    100    1       3       a.B::m (5 bytes)\n")
    assert "app.log as it grows, until Ctrl-C" in jittop("record", log, "--output", file, "--for", "1s").stderr
    assert [row["method"] for row in rows(file, "methods")] == ["a.B::m"]


def test_files_that_are_refused(tmp_path, spawn):
    example, file = spawn(EXAMPLE), tmp_path / "x"
    file.write_text("precious")
    assert "overwrites no file" in refusal("record", example, "--output", file) and file.read_text() == "precious"
    assert "256K" in refusal("record", example, "--output", tmp_path / "y", "--max-size", "1K", status=2)
    assert "cannot write in" in refusal("record", example, "--output", tmp_path / "none" / "y")
    for sql, message in [
        ("PRAGMA user_version = 3", "version 3"),
        ("PRAGMA application_id = 1", "no recording"),
        ("UPDATE samples SET frame = substr(frame, 1, 20)", "damaged"),
    ]:
        shutil.copy(VERSION_1, file)
        with sqlite3.connect(file) as database:
            database.execute(sql)
        assert message in refusal("snapshot", file)
    file.write_bytes(VERSION_1.read_bytes()[:9000])
    assert "cut off" in refusal("snapshot", file)
    assert "outside the recording" in refusal("snapshot", VERSION_1, "--at", "1h")
    assert "is no time" in refusal("snapshot", VERSION_1, "--at", "noon", status=2)


def every_sample(file, *options):
    """Its exit status, how many it printed, and its message. A jittop that prints for ever is ended by `head`."""
    command = f"timeout 20 {JITTOP} snapshot {file} {' '.join(options)} --count 0 --format json | head -n 50"
    result = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True)
    return result.returncode, len(result.stdout.splitlines()), result.stderr


@pytest.mark.parametrize("missing", [1, 500, 700, 1000])
def test_a_file_that_is_cut_off_is_refused(tmp_path, missing):
    (tmp_path / "cut").write_bytes(VERSION_1.read_bytes()[:-missing])
    status, printed, said = every_sample(tmp_path / "cut", "--at", "0s")
    assert (status, printed) == (1, 0) and "cut off" in said


@pytest.mark.parametrize("damage", ["UPDATE samples SET frame = x'00'", "DELETE FROM samples"])
@pytest.mark.parametrize(("options", "whole"), [(["--at", "0s"], 4), ([], 0)])
def test_printing_every_sample_ends_at_the_damage(tmp_path, damage, options, whole):
    file = tmp_path / "damaged"
    file.write_bytes(VERSION_1.read_bytes())
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        database.execute(f"{damage} WHERE number = 5")
    status, printed, said = every_sample(file, *options)
    assert (status, printed) == (1, whole + 1) and "sample 5 of" in said


def test_samples_that_a_lock_kept_out_are_told_and_not_counted(spawn, record):
    recorder = record(spawn(EXAMPLE), "--interval", "100ms", env=mishaps())
    wait_for(lambda: samples(recorder.file) > 1, "samples")
    with contextlib.closing(sqlite3.connect(recorder.file, timeout=30)) as database:
        database.execute("BEGIN EXCLUSIVE")
        recorder.wait_to_print("DATABASE BUSY")
    kept = samples(recorder.file)
    wait_for(lambda: samples(recorder.file) > kept + 1, "more samples")
    recorder.process.terminate()
    assert recorder.process.wait(30) == 0 and re.search(r"lost \d+ sample", recorder.output())
    assert f"wrote {samples(recorder.file)} samples" in recorder.output()


def test_the_timeline_goes_on_when_the_clock_is_set_back(spawn, record, tmp_path):
    began = time.time()
    recorder = record(spawn(EXAMPLE), "--interval", "100ms", env=mishaps(CLOCK_FILE=str(tmp_path / "back")))
    wait_for(lambda: samples(recorder.file) > 2, "samples")
    (tmp_path / "back").touch()
    stepped, before = time.time(), samples(recorder.file)
    wait_for(lambda: samples(recorder.file) > before + 10, "more samples")
    recorder.end()
    printed = jittop("snapshot", recorder.file, "--at", "0s", "--count", "0", "--pane", "targets", "--format", "json")
    times = [datetime.fromisoformat(json.loads(line)["time"]).timestamp() for line in printed.stdout.splitlines()]
    assert began <= times[0] < stepped and stepped + 0.5 < times[-1] <= time.time()


@pytest.mark.parametrize("renamed", [False, True])
def test_a_file_that_is_taken_away_is_named_as_the_cause(spawn, record, tmp_path, renamed):
    recorder = record(spawn(EXAMPLE), "--interval", "100ms")
    wait_for(lambda: samples(recorder.file) > 1, "samples")
    with contextlib.closing(sqlite3.connect(recorder.file, timeout=30)) as database:
        database.execute("BEGIN EXCLUSIVE")  # between two commits
        recorder.file.rename(tmp_path / "kept") if renamed else recorder.file.unlink()
    assert recorder.process.wait(30) == 1 and "was removed or renamed" in recorder.output()
    assert not renamed or samples(tmp_path / "kept") > 1


def test_a_kill_while_the_file_is_made_leaves_nothing(spawn, tmp_path):
    (tmp_path / "out").mkdir()
    jittop("record", spawn(EXAMPLE), "--output", tmp_path / "out" / "x", status=-9, env=mishaps(DIE_AT="fsync"))
    assert list((tmp_path / "out").iterdir()) == []


def test_version_1_opens_whole():
    expected = json.loads((FIXTURES / "recordings" / "version-1.json").read_text())
    found = document("snapshot", VERSION_1, "--detail")

    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], value) for key, value in old.items())
        return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old

    assert holds(found, expected)
    every = jittop("snapshot", VERSION_1, "--at", "0s", "--count", "0", "--detail", "--format", "json").stdout
    assert len(every.splitlines()) == expected["targets"][0]["recording"]["samples"]
    assert "compile-memory: Hog::hog" in jittop("check", VERSION_1, status=3).stdout


def stored_cells(pane, name, declared):
    """Each row's cells in the declared columns, with its child tables, in the order of the keys."""
    return sorted(
        [
            row["key"],
            [row[column] for table, column in declared if table == name],
            {child: stored_cells(table, f"{name}/{child}", declared) for child, table in row.get("detail", {}).items()},
        ]
        for row in pane["rows"]
    )


def test_version_2_opens_whole():
    """It holds the rows for one class of the Scala compiler. The digest is that of the same samples in version 1."""
    with contextlib.closing(sqlite3.connect(f"file:{VERSION_2}?immutable=1", uri=True)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        declared = database.execute("SELECT pane, id FROM columns ORDER BY 1, 2").fetchall()
    names = ["targets", "memstat", "compiles", "methods", "deopts", "codecache", "memory"]
    printed = jittop("snapshot", VERSION_2, "--at", "0s", "--count", "0", "--detail", "--format", "json").stdout
    cells = [
        [stored_cells(json.loads(line)["targets"][0]["panes"][name], name, declared) for name in names]
        for line in printed.splitlines()
    ]
    assert len(cells) == 28
    assert hashlib.sha256(json.dumps(cells, sort_keys=True).encode()).hexdigest()[:16] == "5cdba7c5075d103a"


def test_replay_by_key(terminal):
    count = samples(VERSION_1)
    screen = (
        terminal(100, 30)
        .start(VERSION_1, "--pane", "memstat")
        .expect(r"\[2 memstat\]")
        .expect("It was compiling Hog::hog")
        .expect(r"paused .*c.*!.*X")
    )
    screen.expect(r"RSS +[▁-█]{3}").press(",", ",").expect(f" {count - 3}/{count}").press(".").expect(
        f" {count - 2}/{count}"
    )
    screen.press("[", "[").expect(f" 1/{count}").press("}").expect("set nodes 9000 on a.B::c").press("}").expect(
        "compile-memory: Hog::hog"
    )
    screen.press("c").expect("only a running target").press("]", "]").expect("GONE")
    screen.press("p").expect(rf"playing .* [2-5]/{count}").press("L").expect(f"paused .* {count - 1}/{count}")
    screen.press("t").type("1M\n").expect("a replay shows the alerts of its time")
    screen.type("/hog\n").expect("filter hog").press("Enter").expect("── compiles")
    screen.click(19, 28).expect(f" [12]/{count}").quit()


def test_the_console_explains_a_death_and_saves(jvm, terminal, tmp_path):
    target = jvm(any_jdk(), "Hog")
    screen = terminal().start(target, "--interval", "100ms", "--pane", "memstat").expect("No compile|PEAK")
    target.send()
    screen.expect(r"~([7-9]\d|\d{3})M .*c2 +running .*Hog::hog", timeout=90)
    target.process.kill()
    screen.expect("It was compiling Hog::hog, which had grown by").expect(r"S\s+saves\s+the\s+history")
    screen.press("S").type(f"{tmp_path}/saved\n").expect("Saved").press("S").type(f"{tmp_path}/saved\n").expect(
        "Not saved.*exists"
    ).quit()
    assert rows(tmp_path / "saved", "compiles", "--filter", "Hog::hog growth>9M")


def test_diff(tmp_path):
    def save(name, peak, recompiles, address):
        panes = {
            "memstat": {"rows": [{"method": "a.B::c(I)V", "peak": peak}, {"method": "a.B::c(J)V", "peak": 5}]},
            "deopts": {"rows": [{"method": "a.B::d", "count": recompiles, "estimated": name == "a"}]},
            "methods": {"rows": [{"method": f"a.B$$Lambda/{address}::run", "code_size": 100}]},
        }
        (tmp_path / name).write_text(
            "\ufeffsaved today\r\n" + json.dumps({"targets": [{"id": name, "panes": panes}], "schema": 1.0}, indent=1)
        )
        return tmp_path / name

    a, b = save("a", 10 * MIB, 2, "0x0001"), save("b", 40 * MIB, 50, "0x0002")
    found = {row["method"]: row for row in document("diff", a, b)["targets"][0]["panes"]["diff"]["rows"]}
    assert (found["a.B::c"]["memory_change"], found["a.B::c"]["memory_ratio"]) == (30 * MIB, 4)
    assert found["a.B::d"]["recompiles_change"] == 48 and found["a.B$$Lambda::run"]["code_change"] == 0
    assert (found["a.B::c"]["memory_estimated"], found["a.B::d"]["recompiles_estimated"]) == (False, True)
    assert re.search(r" 10M +40M +30M .*\n.* ~2 +~50 +~48 ", jittop("diff", a, b).stdout)
    assert "a.B::c" in jittop("diff", a, b, "--fail-if", "memory_change>20M", status=3).stderr
    jittop("diff", b, a, "--fail-if", "memory_change>20M|recompiles_change>10")
    assert "no column" in refusal("diff", a, b, "--fail-if", "size>1", status=2)
    assert "Hog::hog" in jittop("diff", a, VERSION_1, "--fail-if", "memory_change>100M", status=3).stderr
    assert "comparison" in refusal("diff", a, b, "--fail-if", "recompiles_change", status=2)
    assert "cannot be judged" in refusal(
        "diff", a, FIXTURES / "hotspot" / "memory-25.txt", "--fail-if", "code_change>1"
    )
    assert [row["method"] for row in document("diff", b, a)["targets"][0]["panes"]["diff"]["rows"]][:2] == [
        "a.B::c",
        "a.B::d",
    ]
    (tmp_path / "empty").write_text('{"schema":1,"targets":[{"id":"x"}]}')
    assert "nothing to compare" in refusal("diff", a, tmp_path / "empty")


def test_a_snapshots_json_is_a_target(jvm, tmp_path):
    printed = jittop(
        "snapshot", jvm(any_jdk(), "Idle"), "--format", "json", "--count", "2", "--interval", "50ms"
    ).stdout
    (tmp_path / "saved.json").write_text(printed)
    assert target_in(tmp_path / "saved.json")["panes"] == json.loads(printed.splitlines()[1])["targets"][0]["panes"]
