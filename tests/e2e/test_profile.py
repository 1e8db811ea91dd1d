"""Flight Recorder, LogCompilation, and the panes that they fill."""

import collections
import json
import re
import subprocess
from pathlib import Path

import pytest
from harness import Stream, document, jittop, pane, refusal, rows, wait_for
from harness.java import ARMED, Jvm, any_jdk, on_jdks, scala, tool

EVENTS = {
    "ExecutionSample": '<setting name="period">10 ms</setting>',
    "CompilerStatistics": '<setting name="period">1 s</setting>',
    "JVMInformation": '<setting name="period">beginChunk</setting>',
    "Compilation": '<setting name="threshold">0 ms</setting>',
    "ObjectAllocationSample": '<setting name="stackTrace">true</setting><setting name="throttle">150/s</setting>',
    "ObjectAllocationInNewTLAB": '<setting name="stackTrace">true</setting>',
    "CompilerInlining": "",
    "CompilationFailure": "",
    "Deoptimization": "",
}
XML = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=compilation.xml"]


def recording(directory):
    events = "".join(
        f'<event name="jdk.{name}"><setting name="enabled">true</setting>{more}</event>'
        for name, more in EVENTS.items()
    )
    (directory / "all.jfc").write_text(f'<configuration version="2.0">{events}</configuration>')
    return f"-XX:StartFlightRecording=settings={directory}/all.jfc,filename={directory}/app.jfr"


@pytest.fixture(scope="module")
def recorded(classes, tmp_path_factory):
    """The directory in which a JDK has run Busy, with a recording and with LogCompilation."""
    made = {}

    def make(release):
        if release not in made:
            directory = made[release] = tmp_path_factory.mktemp(f"busy{release}")
            flags = [recording(directory), *XML, *ARMED * (release >= 23)]
            assert (
                Jvm(release, classes, directory / "out.log", "Busy", *flags, arguments=[3], cwd=directory).process.wait(
                    60
                )
                == 0
            )
        return made[release]

    return make


def stacks_by_the_jdk(release, file, event="ExecutionSample"):
    command = [
        tool(release, "jfr"),
        "print",
        "--json",
        "--stack-depth",
        "2048",
        "--events",
        f"jdk.{event}",
        file,
    ]
    events = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["recording"]["events"]

    def spell(method):
        return f"{method['type']['name'].replace('/', '.')}::{method['name']}{method['descriptor']}"

    traces = filter(None, (event["values"]["stackTrace"] for event in events))
    return [[spell(frame["method"]) for frame in trace["frames"]] for trace in traces]


def named(found, method, column="method"):
    return [row for row in found if (row[column] or "").split("(")[0] == method]


@on_jdks(8, 11, 17, 21, 25, quick=25)
def test_samples_equal_those_of_the_jfr_tool(jdk, recorded):
    file = recorded(jdk) / "app.jfr"
    stacks = stacks_by_the_jdk(jdk, file)
    table = pane(file, "profile", "--detail")
    found = {row["method"]: row for row in table["rows"]}
    top = collections.Counter(stack[0] for stack in stacks)
    assert sum(row["self"] for row in found.values()) == len(stacks) > 20
    for method, count in top.most_common(10):
        if "$$Lambda" not in method and "LambdaForm" not in method:  # the tool spells hidden classes in its own way
            assert (found[method]["self"], found[method]["total"]) == (count, sum(method in stack for stack in stacks))
    hottest = table["rows"][0]
    assert hottest["method"] == "Busy::large(J)J" and hottest["compiled"] > 0.5
    callers = {row["method"]: row["samples"] for row in hottest["detail"]["callers"]["rows"]}
    assert callers["Busy::work()V"] == sum(stack[:2] == ["Busy::large(J)J", "Busy::work()V"] for stack in stacks)
    assert "stackdepth=256" in table["partial"] and "DebugNonSafepoints" in table["partial"]
    collapsed = jittop("stacks", file).stdout.splitlines()
    assert sum(int(line.rsplit(" ", 1)[1]) for line in collapsed) == len(stacks)
    assert any(line.startswith("Busy::main;Busy::work;Busy::large ") for line in collapsed)


@on_jdks(8, 11, 17, 21, 25)
def test_the_other_panes_of_a_recording(jdk, recorded):
    target = document("snapshot", recorded(jdk) / "app.jfr")["targets"][0]
    panes = {name: table["rows"] for name, table in target["panes"].items()}
    assert target["version"].startswith("1.8" if jdk == 8 else str(jdk))
    assert panes["allocations"][0]["class"] == "long[]" and panes["allocations"][0]["method"].startswith("Busy::")
    assert (panes["inlining"][0]["callee"], panes["inlining"][0]["compiler"]) == ("Busy::large(J)J", "c2")
    refused = next(row for row in named(panes["inlining"], "Busy::large", "callee") if "too big" in row["reason"])
    assert (refused["caller"], refused["reason"]) == ("Busy::work()V", "hot method too big")
    assert refused["flag"] == "-XX:FreqInlineSize" and refused["inlined"] is False
    assert (
        named(panes["methods"], "Busy::large")[0]["tier"] == 4
        and named(panes["methods"], "Busy::large")[0]["code_size"] > 100
    )
    assert sum(row["compiles"] for row in panes["warmup"]) > 10 and any(row["samples"] for row in panes["warmup"])
    assert bool(named(panes["memstat"], "Busy::large")) == (jdk >= 23)
    assert "over its threshold" in target["panes"]["methods"]["partial"]


@on_jdks(25)
@pytest.mark.parametrize("both", ["false", "true"])
@pytest.mark.slow
def test_samples_by_cpu_time_count_where_there_are_no_others(jdk, jvm, tmp_path, both):
    file = tmp_path / "app.jfr"
    events = f"jdk.CPUTimeSample#enabled=true,jdk.CPUTimeSample#throttle=10ms,jdk.ExecutionSample#enabled={both}"
    jvm(jdk, "Busy", f"-XX:StartFlightRecording={events},filename={file}", arguments=[2]).process.wait(60)
    stacks = stacks_by_the_jdk(jdk, file, "ExecutionSample" if both == "true" else "CPUTimeSample")
    assert sum(row["self"] for row in rows(file, "profile")) == len(stacks) > 10


@on_jdks(21)
def test_c1_has_flags_of_its_own_for_depth(jdk, jvm, tmp_path):
    flags = ["-XX:C1MaxInlineLevel=0", "-XX:TieredStopAtLevel=1"]
    jvm(jdk, "Busy", *XML, *flags, arguments=[1], cwd=tmp_path).process.wait(60)
    sites = rows(tmp_path / "compilation.xml", "inlining", "--filter", '"too deep"')
    assert {row["flag"] for row in sites if row["reason"] == "inlining too deep"} == {"-XX:C1MaxInlineLevel"}
    assert {row["compiler"] for row in sites} == {"c1"}


def test_a_narrow_screen_has_the_whole_warm_up_curve_and_its_figures(terminal, tmp_path):
    times = [*[0] * 5000, *range(1000, 60000, 1000)]
    lines = (f"{time:7} {number:4}       3       a.B::m{number} (5 bytes)\n" for number, time in enumerate(times, 1))
    (tmp_path / "log").write_text("".join(lines))
    terminal(80, 24).start(tmp_path / "log", "--pane", "warmup").expect(r"compiles +█▁+ \S+/s, from a peak of \S+/s")


@on_jdks(8, 11, 17, 21, 25)
def test_logcompilation(jdk, recorded, tmp_path):
    file = recorded(jdk) / "compilation.xml"
    text = file.read_text()
    sites = rows(file, "inlining", "--filter", "compiler=c2 Busy")
    refused = next(row for row in named(sites, "Busy::large", "callee") if row["reason"] == "hot method too big")
    assert refused["size"] > 325 and refused["caller"].startswith("Busy::")
    assert any(
        re.fullmatch(r"Busy\$[ABC] 3\d%, Busy\$[ABC] 3\d%, others 3\d%", row["receivers"] or "")
        for row in rows(file, "inlining", "--filter", "area")
    ) or any(row["reason"] == "virtual call" for row in sites)
    assert sum(row["traps"] or 0 for row in rows(file, "deopts")) == text.count("<uncommon_trap thread=")
    (tmp_path / "cut.xml").write_text(text[: len(text) * 9 // 10])
    cut = pane(tmp_path / "cut.xml", "inlining")
    assert cut["rows"] and "breaks off at line" in cut["partial"]


def test_entities_are_not_read(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    entity = f'<!DOCTYPE hotspot_log [<!ENTITY x SYSTEM "{tmp_path}/secret">]>'
    (tmp_path / "log.xml").write_text(f"{entity}<hotspot_log><command>&x;</command></hotspot_log>")
    assert "DOCTYPE" in refusal("snapshot", tmp_path / "log.xml")


def test_several_chunks_and_damage(recorded, tmp_path):
    whole = (recorded(any_jdk()) / "app.jfr").read_bytes()

    def samples(content):
        (tmp_path / "x.jfr").write_bytes(content)
        table = pane(tmp_path / "x.jfr", "profile")
        return sum(row["self"] for row in table["rows"]), table["partial"]

    once = samples(whole)[0]
    assert samples(whole * 3)[0] == 3 * once
    for tail in [whole[:40], whole[:1000], b"garbage" * 100]:
        count, partial = samples(whole + tail)
        assert count == once and "at byte" in partial


@on_jdks(17, 21, 25)
def test_a_running_recording_is_read_untouched_and_after_a_kill(jdk, jvm, tmp_path):
    repository = f"-XX:FlightRecorderOptions=repository={tmp_path}/repository"
    target = jvm(jdk, "Busy", recording(tmp_path), repository, *XML, arguments=[120])
    with Stream(target, "--pane", "profile,inlining", "--no-attach") as stream:
        stream.until("profile", lambda row: row["method"] == "Busy::large(J)J" and row["self"] > 20)
        stream.until("inlining", lambda row: row["callee"] == "Busy::large(J)J")
    assert not target.listens()
    target.process.kill()
    target.process.wait()
    [chunk] = (tmp_path / "repository").glob("*/*.jfr")
    assert rows(chunk, "profile")[0]["self"] > 20 and rows(chunk.parent, "profile")[0]["self"] > 20
    threads = list(Path("/tmp").glob(f"hs_c*_pid{target.pid}.log"))
    try:
        assert rows(tmp_path / "compilation.xml", "inlining") and threads
    finally:
        for file in [*threads, Path(f"/tmp/hsperfdata_root/{target.pid}")]:
            file.unlink(missing_ok=True)


@on_jdks(21, 25)
def test_a_key_starts_a_recording_and_quitting_stops_it(jdk, jvm, terminal):
    target = jvm(jdk, "Busy", arguments=[120])
    screen = terminal(100, 40).start(target, "--pane", "allocations").expect("none running").expect(r"e\s+starts\s+one")
    screen.press("8").expect(r"^>.*Busy::large").expect("adds callers")
    screen.press("e").expect("start a flight recording")
    assert ("discard its compiled code" in re.sub(r"\s+", " ", screen.screen())) == (jdk < 23)
    assert not any("JFR" in path.read_text() for path in Path(f"/proc/{target.pid}/task").glob("*/comm"))
    screen.press("y").expect("TOTAL").expect(r"^>.*Busy::large")
    screen.press("Enter").expect("busiest callers").expect("Busy::work").expect("── methods")
    screen.press("A").expect(r"long\[\].*Busy::").press("W").expect("^ interpreted").quit()
    assert "jittop" not in target.jcmd("JFR.check")


@on_jdks(17, 25, quick=17)
@pytest.mark.slow
def test_a_recording_in_memory_keeps_its_history(jdk, jvm, tmp_path):
    target = jvm(jdk, "Idle", "-XX:StartFlightRecording=disk=false")
    assert "records in memory" in pane(target, "allocations")["reason"]
    assert "JFR.dump" in refusal("snapshot", target, "--pane", "profile", "--exact")
    assert "jittop" not in target.jcmd("JFR.check")
    later = jvm(jdk, "Idle")
    later.jcmd("JFR.start", "disk=false")
    assert "loses its history" in jittop("snapshot", later, "--pane", "profile", "--exact").stderr


@on_jdks(25)
@pytest.mark.slow
def test_through_a_server_each_recording_counts_from_zero(jdk, jvm, serve):
    target = jvm(jdk, "Busy", arguments=[120])
    server = serve(target, "--allow-changes")

    def profile():
        return pane(server.url, "profile", *server.login)

    def switch(on):
        request = {"target": str(target.pid), "action": "profile.record", "arguments": {"on": on}}
        return server.json("/v1/actions", request)["targets"][0]["panes"]["profile"]

    def count(table):
        return sum(row["self"] for row in table["rows"])

    switch(True)
    wait_for(lambda: count(profile()) > 400, "samples")
    switch(False)
    wait_for(lambda: profile()["state"] == "stale", "the rows to go stale")
    assert count(profile()) > 400 and "has ended" in profile()["reason"]
    again = switch(True)
    assert again["state"] == "ok" and count(again) < 400


@on_jdks(11, 21, 25)
def test_live_inlining_on_demand(jdk, jvm):
    target = jvm(jdk, "DeoptStorm", arguments=[60])
    assert "on demand" in pane(target, "inlining")["reason"]
    sites = rows(target, "inlining", "--exact", "--for", "1s", "--filter", "DeoptStorm::victim compiler=c2")
    assert any(
        row["callee"] == "DeoptStorm::victim"
        and row["caller"] == "DeoptStorm::batch"
        and row["inlined"]
        and row["size"]
        for row in sites
    )
    assert "jittop" not in target.jcmd("VM.log", "list")


@on_jdks(8, 11)
def test_an_old_jvm_is_not_made_to_record(jdk, jvm):
    assert "JFR.start" in refusal("snapshot", jvm(jdk, "Idle"), "--pane", "profile", "--exact")


@on_jdks(25)
def test_a_recording_lifts_the_limit_of_64_rows(jdk, jvm, tmp_path):
    target = jvm(jdk, "JavacLoop", *ARMED, recording(tmp_path), arguments=[60])
    wait_for(lambda: pane(target, "memstat", "--top", "1")["total_rows"] > 200, "rows from the recording")


@pytest.mark.slow
@on_jdks(21)
def test_why_scalac_did_not_inline_map_over(jdk, jvm, tmp_path):
    assert jvm(jdk, "ScalacLoop", recording(tmp_path), *XML, arguments=[45], jars=scala()).process.wait(200) == 0
    for file in ["app.jfr", "compilation.xml"]:
        refused = rows(tmp_path / file, "inlining", "--filter", "callee~::mapOver inlined=no compiler=c2")
        assert any("big" in row["reason"] and row["flag"] and row["meaning"] for row in refused)
    curve = rows(tmp_path / "app.jfr", "warmup", "--reverse")
    early, late = curve[: len(curve) // 4], curve[-len(curve) // 4 :]
    assert sum(row["compiles"] for row in early) > sum(row["compiles"] for row in late)
    assert sum(row["interpreted"] or 0 for row in early) > sum(row["interpreted"] or 0 for row in late)


@pytest.mark.slow
def test_a_long_read_shows_progress_and_can_be_stopped(recorded, terminal, tmp_path):
    chunk = (recorded(any_jdk()) / "app.jfr").read_bytes()
    with (tmp_path / "long.jfr").open("wb") as file:
        for _ in range((1 << 30) // len(chunk)):
            file.write(chunk)
    screen = terminal().start(tmp_path / "long.jfr").expect(r"READING \d+%, Esc stops")
    screen.press("Escape").expect(r"STOPPED at \d+%").press("8").expect("Only the first").expect("Busy::large").quit()
    (tmp_path / "long.jfr").unlink()
