"""The deopts and splits panes, `jittop check`, and the trace."""

import csv
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import JITTOP, Stream, document, jittop, pane, refusal, rows, wait_for
from harness.java import any_jdk, on_jdks, scala
from workloads import truffle_lines as lines

CUTOFF = ["-XX:PerMethodRecompilationCutoff=3"]


def alerts(*arguments, status=3, **options):
    return document("check", *arguments, status=status, **options)["targets"][0]["alerts"]


def subjects(*arguments, rule="deopt-storm", **options):
    return {alert["subject"] for alert in alerts(*arguments, **options) if alert["rule"] == rule}


def first_alert(target, rule, *arguments, seconds):
    with Stream(target, "--pane", "deopts,splits", *arguments, interval="1s", seconds=seconds) as stream:
        return next(alert for sample in stream for alert in sample["alerts"] if alert["rule"] == rule), stream.last


def traces(process):
    return list(Path("/tmp").glob(f".jittop_trace_pid{process.pid}_*"))


@on_jdks(17, 21, 25, quick=21)
@pytest.mark.slow
def test_check_names_both_storms_with_no_flag_and_no_trace(jdk, jvm):
    storms = {
        "DeoptStorm::batch": jvm(jdk, "DeoptStorm", arguments=[60]),
        "TrapStorm::victim": jvm(jdk, "TrapStorm", arguments=[60]),
    }
    found = document("check", *storms.values(), "--for", "15s", "--no-memory", status=3)["targets"]
    for method, target in zip(storms, found, strict=True):
        messages = {alert["subject"]: alert["message"] for alert in target["alerts"] if alert["rule"] == "deopt-storm"}
        assert re.search(r"\(at least \d+ times", messages[method])
        assert "sampling" in target["panes"]["deopts"]["partial"]
    assert not any(traces(each) for each in storms.values())


@pytest.mark.slow
@pytest.mark.parametrize("route", [[], ["--no-memory"], ["--trace"]], ids=["default", "sampled", "traced"])
@pytest.mark.parametrize("compiler", ["JavacLoop", "ScalacLoop"])
@on_jdks(17, 21, 25)
def test_a_compiler_warming_up_is_no_storm(jdk, jvm, compiler, route):
    target = jvm(jdk, compiler, arguments=[90], jars=scala())
    found = document("check", target, "--for", "60s", *route, status=None)["targets"][0]
    assert found["panes"]["deopts"]["state"] == "ok" and found["state"] == "live"
    assert [alert for alert in found["alerts"] if alert["rule"] == "deopt-storm"] == []


@on_jdks(11, 17, 25, quick=25)
@pytest.mark.slow
def test_endless_traps_with_no_recompile(jdk, jvm):
    target = jvm(jdk, "TrapLoop", *CUTOFF, arguments=[90])
    alert, sample = first_alert(target, "deopt-storm", "--no-memory", seconds=80)
    assert alert["subject"] == "TrapLoop::victim" and "no recompile" in alert["message"]
    row = sample["panes"]["deopts"]["rows"][0]
    assert (row["storm"], row["reason"], row["estimated"]) == ("traps", "unstable_if", True) and row["bci"] > 0


@pytest.mark.slow
@on_jdks(17, 25)
def test_traps_at_two_sites_in_turn_are_a_storm(jdk, jvm):
    alert, _ = first_alert(jvm(jdk, "TrapSites", *CUTOFF, arguments=[60]), "deopt-storm", seconds=30)
    assert alert["subject"] == "TrapSites::pick" and "no recompile (at least" in alert["message"]


@pytest.mark.parametrize(("action", "verdict"), [("none", "storm"), ("reinterpret", "warming")])
def test_a_log_of_traps_at_two_sites_is_a_storm_unless_they_discard_the_code(tmp_path, action, verdict):
    def trap(i):
        place = f"a.B.c(J)I trap_bci={[215, 237][i % 2]}"
        return f"[{i / 100:.3f}s][debug][deoptimization] cid=  10     level=4 {place} unstable_if {action}\n"

    (tmp_path / "log").write_text("".join(map(trap, range(800))))
    [row] = rows(tmp_path / "log", "deopts")
    assert (row["verdict"], row["traps"], row["estimated"]) == (verdict, 800, False)


@on_jdks(8, 21)
def test_counters_alone_find_a_storm(jdk, jvm):
    target = jvm(jdk, "DeoptStorm", arguments=[120])
    with Stream(target, "--pane", "deopts", "--no-attach", "--no-memory", interval="100ms") as stream:
        stream.until("deopts", lambda row: row["verdict"] == "storm")
    assert not target.listens()


@on_jdks(11, 17, 25, quick=17)
def test_a_jvm_without_event_rings_is_sampled_by_its_counters(jdk, jvm):
    target = jvm(jdk, "DeoptStorm", "-XX:+UnlockDiagnosticVMOptions", "-XX:-LogEvents", arguments=[120])
    with Stream(target, "--pane", "deopts", "--no-memory") as stream:
        stream.until("deopts", lambda row: row["verdict"] == "storm")
        assert "counters" in stream.last["panes"]["deopts"]["partial"]


@on_jdks(11, 17, 21, 25)
def test_the_trace_counts_and_leaves_nothing_behind(jdk, jvm, tmp_path):
    target = jvm(jdk, "TrapLoop", f"-Xlog:gc:file={tmp_path}/own.log", arguments=[60])
    before = target.jcmd("VM.log", "list")
    table = pane(target, "deopts", "--trace", "--no-memory", "--for", "2s")
    row = next(row for row in table["rows"] if row["method"] == "TrapLoop::victim")
    assert table["partial"].startswith("counting") and row["count"] > 3 and row["invalidations"] > 3
    assert row["estimated"] == (jdk < 21) and row["traps"] > 0
    assert target.jcmd("VM.log", "list") == before and not traces(target)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_trace_is_removed_however_jittop_ends(jvm, spawn, ending):
    target = jvm(any_jdk(), "Idle")
    check = spawn(JITTOP, "check", target, "--trace", "--for", "1h", ready="start the trace")
    assert "jittop_trace" in target.jcmd("VM.log", "list")
    check.process.send_signal(ending)
    check.process.wait(30)
    if ending == signal.SIGKILL:
        jittop("snapshot", target, "--readonly", "--pane", "codecache")
        assert traces(target)
        jittop("snapshot", target, "--pane", "codecache")
    assert "jittop_trace" not in target.jcmd("VM.log", "list") and not traces(target)
    target.assert_unharmed()


@on_jdks(8, 11, 17, 21, 25, quick=17)
@pytest.mark.slow
def test_logs_of_compiles_among_a_programs_output(jdk, jvm, tmp_path):
    unified = [f"-Xlog:jit+compilation=debug{',deoptimization=debug' * (jdk >= 21)}:file={tmp_path}/x.log"] * (jdk > 8)
    target = jvm(jdk, "TrapStorm", "-XX:+PrintCompilation", *unified, arguments=[5])
    target.process.wait(60)
    for log in [target.log, *[tmp_path / "x.log"] * (jdk > 8)]:
        text = log.read_text()
        assert "TrapStorm::victim" in subjects(log)
        found = {row["method"]: row for row in rows(log, "deopts")}
        assert found["TrapStorm::victim"]["compiles"] == len(
            re.findall(r"TrapStorm::victim \(\d+ bytes\)$", text, re.M)
        )
        assert found["TrapStorm::victim"]["classes"] is None
        thrown_out = re.search(r" 4 +java.lang.String::hashCode .*made not entrant", text)
        assert ("java.lang.String::hashCode" in found) == bool(thrown_out)  # a promotion alone is no deopt
        assert rows("-", "deopts", input=text) == rows(log, "deopts")


@on_jdks(8, 11, 17, 21, 25, quick=17)
@pytest.mark.slow
def test_fresh_classes_of_one_name_are_no_storm(jdk, jvm, tmp_path):
    xml, recording = tmp_path / "log.xml", tmp_path / "log.jfr"
    flags = ["-XX:+PrintCompilation", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", f"-XX:LogFile={xml}"]
    if jdk >= 17:
        flags.append(f"-XX:StartFlightRecording=filename={recording},+jdk.Compilation#threshold=0ms")
    target = jvm(jdk, "FreshClasses", *flags, arguments=[13])
    assert subjects(target, "--no-memory", "--for", "10s", status=None) == set()
    target.process.wait(60)
    for log in (target.log, xml):
        assert subjects(log, status=None) == set()
        table = pane(log, "deopts", "--filter", "method~Query::step")
        [row] = table["rows"]
        assert "being generated" in table["partial"] and row["classes"] > 30 > row["count"]
    if jdk >= 17:
        assert subjects(recording, status=None) == set()


def compile_line(milliseconds, number, tier, method, ending=""):
    osr = "%" if "@" in method else " "
    return f"{milliseconds:>7} {number:4} {osr}     {tier}       {method} (30 bytes){ending}\n"


def test_generated_classes_are_a_note_in_text_and_on_a_narrow_screen(tmp_path, terminal):
    def query(i):
        """The step's C2 code stands for ever, and the loop's is thrown away at its end."""
        step, loop, gone = "a.Query::step", "a.Query::run @ 5", "   made not entrant"
        events = [(1, 3, step), (2, 4, step), (1, 3, step, gone), (3, 4, loop), (3, 4, loop, gone)]
        return "".join(compile_line(i * 200, 3 * i + number, *rest) for number, *rest in events)

    log = tmp_path / "log"
    log.write_text("".join(map(query, range(214))))
    assert jittop("check", log).stdout.startswith("log: no alert\n")
    text = jittop("snapshot", log, "--pane", "deopts").stdout
    assert "classes are being generated" in text and re.search("212 classes +a.Query::run", text)
    terminal(80, 24).start(log, "--pane", "deopts").expect("212 classes +a.Query::run").quit()


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize(("recompiles", "status"), [(0, 0), (2, 0), (40, 3)])
def test_each_jvm_in_a_log_is_judged_on_its_own(tmp_path, timed, recompiles, status):
    def line(number, tier, ending=""):
        return compile_line(40 + 15 * number if timed else "", number, tier, "a.B::c", ending)

    again = [line(i + 2, 4, "   made not entrant") + line(i + 3, 4) for i in range(recompiles)]
    fork = "".join(["# Fork\n", line(1, 3), line(2, 4), *again, "Iteration   1: 12.000 ns/op\n"])
    (tmp_path / "log").write_text(fork * 35)
    table = document("check", tmp_path / "log", status=status)["targets"][0]["panes"]["deopts"]
    assert "35 JVMs" in table["partial"] and sum(row["count"] for row in table["rows"]) == 35 * recompiles


def test_failures_that_a_log_leaves_out_are_not_taken_for_new_classes(tmp_path):
    def attempt(i):
        ending = compile_line(i * 50, i + 1, 4, "a.B::c", "   made not entrant") if i % 10 == 0 else ""
        return compile_line(i * 50, i + 1, 4, "a.B::c") + ending

    (tmp_path / "log").write_text("".join(map(attempt, range(200))))
    [row] = rows(tmp_path / "log", "deopts")
    assert (row["verdict"], row["count"], row["classes"]) == ("storm", 199, None)


def test_a_storm_that_moves_to_c1_still_counts(tmp_path):
    def compiles(numbers, tier):
        return "".join(compile_line(i * 100, i + 1, tier, "a.B::c") for i in numbers)

    barred = "made not compilable on level 4  a.B::c (20 bytes)   excluded by CompileCommand\n"
    (tmp_path / "log").write_text(compiles(range(500), 4) + barred + compiles(range(500, 700), 1))
    [row] = rows(tmp_path / "log", "deopts")
    assert row["verdict"] == "storm" and row["rate"] > 5 and 690 < row["count"] < 700


def test_keys_on_a_storm(jvm, terminal):
    target = jvm(any_jdk(), "DeoptStorm", arguments=[120])
    screen = terminal(110, 34).start(target, "--pane", "deopts", "--no-memory").expect("Sampling")
    screen.press("e").expect("start the trace of compiles").press("y").expect("Counting every")
    screen.type("/batch\n").expect(r"^>.*storm .*DeoptStorm::batch").expect(r"deopt-storm: DeoptStorm.* \+\d+ more")
    screen.press("x").expect("exclusion on DeoptStorm::batch").press("y").expect("Done")
    screen.press("Enter").expect("── methods").expect("── ceilings|more ▼").press("End").expect(
        "exclude .*DeoptStorm::batch"
    )
    screen.press("a").expect("Alerts of").expect("deopt-storm, firing").quit()
    assert "jittop_trace" not in target.jcmd("VM.log", "list") and not traces(target)


def test_the_limits_tab_has_ceilings_and_thresholds(jvm, terminal, configure):
    target = jvm(any_jdk(), "Idle")
    config = configure("[thresholds]\ndeopts.count = 20\n")
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "9000")
    screen = terminal().start(target, "--pane", "limits").expect("nodes +9000").expect("threshold +20 .*deopts.count")
    screen.press("j", "+").expect("threshold +30 ").press("c").type("<5\n").expect("threshold +5 .*alerts under").quit()
    screen.start(target, "--pane", "limits").expect("nodes +9000").expect("threshold +5 ").press("j", "d").expect_no(
        "deopts.count"
    ).quit()
    assert config.read_text() == "[thresholds]\ndeopts.count = 20\n"


def test_check_formats_levels_and_failures(tmp_path, configure):
    log = tmp_path / "engine.log"
    log.write_text("".join(lines.split(i, "=f") for i in range(240)))
    assert re.match(
        r"engine.log: 1 alert\nwarning \S+ split-storm: =f keeps being split \(240 times",
        jittop("check", log, status=3).stdout,
    )
    [row] = csv.DictReader(jittop("check", log, "--format", "csv", status=3).stdout.splitlines())
    assert (row["rule"], row["subject"], row["state"]) == ("split-storm", "'=f", "firing")
    for level in ["off", "500"]:
        configure(f"[alerts]\rsplit-storm = {level}\r")
        assert jittop("check", log).stdout == "engine.log: no alert\n"
    configure("[alerts]\nsplit-storm = off\n[thresholds]\nsplits.splits = 10\n")
    assert subjects(log, rule="threshold:splits.splits") == {"=f"}
    log.write_text("nothing of note\n")
    assert "could read nothing" in refusal("check", log)
    assert "readonly" in refusal("check", log, "--trace", "--readonly", status=2)
    assert "--for" in refusal("check", log, "--for", "soon", status=2)


def test_a_rotating_log_is_followed(tmp_path):
    log = tmp_path / "engine.log"
    log.write_text(lines.split(0, "f"))
    with Stream(log, "--pane", "splits") as stream:
        log.rename(tmp_path / "engine.log.1")
        log.write_text(lines.split(1, "f") + lines.split(2, "f", "b.rb~9:1"))
        assert stream.until("splits", lambda row: row["splits"] == 3)["site"] == "a.rb~1:0"


def test_names_that_never_repeat_do_not_crowd_out_the_culprit(tmp_path):
    log = tmp_path / "engine.log"
    log.write_text("".join(lines.split(i, "culprit" if i % 100 == 0 else f"f{i}") for i in range(100000)))
    table = pane(log, "splits", "--top", "1")
    assert table["total_rows"] <= 20000 and "dropped" in table["partial"]
    assert (table["rows"][0]["name"], table["rows"][0]["splits"]) == ("culprit", 1000)


def test_the_console_takes_keys_while_a_pipe_feeds_it(tmp_path, terminal):
    pipe = tmp_path / "pipe"
    subprocess.run(["mkfifo", pipe], check=True)
    screen = terminal()
    screen.shell(f"cat {pipe} | {JITTOP} -; echo EXIT=$?")
    with pipe.open("w", buffering=1) as writer:
        writer.write(lines.split(0, "first") + lines.split(1, "second"))
        screen.expect("5 splits").expect("first").press("5").type("/second\n").expect("1 of 2 rows")
        writer.write(lines.split(2, "second"))
        screen.expect(r"^> +2 .*second").press("q")
        wait_for(screen.is_restored, "the console to end")
    screen.expect("EXIT=0")
