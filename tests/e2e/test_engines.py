"""Real Truffle engines: TruffleRuby 23.1 and 25 in a plain JDK, and GraalPy with its own launcher."""

import re
import shlex
from pathlib import Path

import pytest
from harness import ROOT, Stream, document, jittop, pane, program, refusal, rows, ruby, wait_for

pytestmark = pytest.mark.slow
both_rubies = pytest.mark.parametrize("version", ruby.VERSIONS)

REASON = "constant is not overridden: remove: Rates::TAX"
PRICE = "Object#price"
# Otherwise Truffle 25 gives up on a storm within a minute.
ENDLESS = ["-Dpolyglot.engine.MaximumCompilations=-1", "-Dpolyglot.compiler.DeoptCycleDetectionThreshold=-1"]
PATIENCE = 180


@pytest.fixture(scope="session")
def host(public):
    directory = public / "ruby"
    directory.mkdir()
    ruby.build_host(directory)
    return directory


@pytest.fixture
def start(jvm, host):
    def start_ruby(version, script, *flags):
        jdk, _ = ruby.VERSIONS[version]
        arguments = [ruby.SCRIPTS / f"{script}.rb"]
        target = jvm(jdk, "RubyHost", *ruby.flags(version), *flags, jars=[host], arguments=arguments, ready=None)
        target.wait_to_print("READY", PATIENCE)
        return target

    return start_ruby


@pytest.fixture
def log(tmp_path):
    return tmp_path / "engine.log"


def traced(log):
    options = ["engine.TraceSplitting=true", "engine.TraceCompilation=true", f"log.file={log}"]
    return [f"-Dpolyglot.{option}" for option in options]


def endless(version):
    return ENDLESS if version == 25 else []


def check(*arguments, status):
    return document("check", *arguments, status=status, timeout=PATIENCE)["targets"][0]


def await_alert(target, is_wanted, *arguments):
    """The alert, and the sample that has it."""
    panes = "overview,targets,deopts,splits,methods,warmup"
    with Stream(target, "--pane", panes, "--top", "40", *arguments, interval="1s", seconds=PATIENCE) as stream:
        return next((alert, sample) for sample in stream for alert in sample["alerts"] if is_wanted(alert))


def names_price(alert):
    return alert["subject"] == PRICE and "at deopt_const.rb:6, reason: " + REASON in alert["message"]


def row_of(sample, name, method=PRICE):
    [row] = [row for row in sample["panes"][name]["rows"] if row["method"] == method]
    return row


def notes_of(sample):
    return {row["rule"]: row for row in sample["panes"]["overview"]["rows"] if row["severity"] == "note"}


def advised_flags(text):
    return shlex.split(re.search("launch (?:it )?with (.*)", text)[1])


def has_thread(target, name):
    return any(path.read_text().startswith(name) for path in Path(f"/proc/{target.pid}/task").glob("*/comm"))


@both_rubies
@pytest.mark.parametrize("script", ["healthy", "split_to_proc"])
def test_a_healthy_program_raises_nothing(start, log, version, script):
    logged = start(version, script, *traced(log))
    plain = start(version, script)
    recorded = ["--trace"] if version == 25 else []
    with_log, without = document("check", logged, plain, "--for", "60s", *recorded, timeout=PATIENCE)["targets"]
    assert with_log["alerts"] == without["alerts"] == []
    assert with_log["panes"]["splits"]["rows"] and with_log["verdict"] in ("clear", "warming")
    assert without["panes"]["targets"]["rows"][0]["engine_access"] == ("jfr" if recorded else "memory")
    assert without["verdict"] in ("unknown", "warming")
    assert check(log, status=0)["verdict"] == "clear"
    assert rows(plain, "deopts", "--filter", "profiledPERoot|callBoundary") == []


@both_rubies
def test_endless_splits_are_found_with_the_flags_that_jittop_names_and_end_with_its_advice(start, log, version):
    plain = start(version, "split_eval")
    seen = check(plain, "--for", "6s", status=0)
    assert seen["verdict"] != "clear" and seen["panes"]["splits"]["state"] == "unavailable"
    tracing = [flag.replace("FILE", str(log)) for flag in advised_flags(notes_of(seen)["splits-unseen"]["advice"])]
    assert tracing == [flag.replace("FILE", str(log)) for flag in advised_flags(seen["panes"]["splits"]["reason"])]
    plain.end()

    target = start(version, "split_eval", *tracing)
    alert, sample = await_alert(target, lambda alert: alert["rule"] == "split-storm")
    target.end()
    assert alert["subject"] == "Array#map" and sample["verdict"] == "at-fault"
    assert sample["panes"]["splits"]["rows"][0]["forced"]
    filed = check(log, status=3)
    assert [(each["rule"], each["subject"]) for each in filed["alerts"]] == [("split-storm", "Array#map")]
    rate = filed["panes"]["splits"]["rows"][0]["rate"]
    assert rate is None or 1 < rate <= 55  # the script sleeps 20 ms for each

    log.unlink()
    start(version, "split_eval", *tracing, *advised_flags(alert["message"]))
    wait_for(lambda: re.search(r"opt done .*Object#bulk", log.read_text()), "the script to get hot", PATIENCE)
    assert not re.search(r"split +\d", log.read_text())


@both_rubies
def test_a_changing_constant_is_caught_from_the_log(start, log, version):
    target = start(version, "deopt_const", *traced(log), *endless(version), "-Dpolyglot.engine.CompileOnly=price")
    alert, sample = await_alert(target, names_price)
    assert alert["rule"] == "deopt-storm" and row_of(sample, "deopts")["cap"] is None
    assert sample["panes"]["targets"]["rows"][0]["engine"] == f"Truffle {ruby.VERSIONS[version][1]}"
    assert notes_of(sample).keys().isdisjoint({"engine-unrecorded", "splits-unseen"})

    [at_one_look] = rows(target, "deopts", "--filter", PRICE)
    assert at_one_look["verdict"] == "storm" and at_one_look["rate"] < 20
    assert "flight recording" not in jittop("snapshot", target, "--pane", "deopts", "--trace", "--for", "0").stderr
    assert any(map(names_price, check(log, status=3)["alerts"]))


@both_rubies
def test_a_changing_constant_is_caught_with_no_trace(start, tmp_path, version):
    target = start(version, "deopt_const", *endless(version))
    alert, sample = await_alert(target, lambda alert: alert["subject"] == PRICE, "--no-attach")
    assert alert["rule"] == "deopt-storm" and sample["verdict"] == "at-fault" and not target.listens()
    row = row_of(sample, "deopts")
    assert (row["compiler"], row["estimated"], row["reason"], row["traps"]) == ("truffle", True, None, None)
    advice = notes_of(check(target, "--for", "1s", status=None))["engine-unrecorded"]["advice"]
    options = re.search(r"`jittop check \d+ (.*)`", advice)[1].split()
    assert options == (["--trace", "--force"] if version == 23 else ["--trace"])
    assert any(map(names_price, check(target, *options, "--for", "45s", status=3)["alerts"]))
    assert "jittop" not in target.jcmd("JFR.check")

    target.jcmd("JFR.start", "name=own")
    _, sample = await_alert(target, names_price, "--no-memory", "--filter", "compiler=truffle")
    target.jcmd("JFR.stop", "name=own", f"filename={tmp_path}/own.jfr")
    filed = document("snapshot", tmp_path / "own.jfr", "--filter", PRICE, "--pane", "deopts,methods")["targets"][0]
    assert any(map(names_price, filed["alerts"]))
    assert row_of(filed, "methods")["source"] == "deopt_const.rb:6" and row_of(filed, "methods")["compile_time"] > 0
    assert sum(window["truffle_compiles"] for window in rows(tmp_path / "own.jfr", "warmup")) > 30


@both_rubies
def test_the_verdict_names_a_function_together_with_the_callers_that_have_inlined_it(start, version):
    target = start(version, "deopt_const", *endless(version))
    _, sample = await_alert(target, lambda alert: alert["subject"].startswith("block"), "--no-attach")
    assert PRICE in sample["summary"] and "block" in sample["summary"]


def test_many_call_targets_of_one_name_take_turns_in_a_storm(start):
    target = start(25, "deopt_crowd", *ENDLESS, "-Dpolyglot.engine.Inlining=false")
    alert, sample = await_alert(target, lambda alert: "call targets" in alert["message"], "--no-attach")
    row = row_of(sample, "deopts", alert["subject"])
    assert row["call_targets"] >= 12 and row["count"] > 10 * 25


def test_a_recording_that_could_harm_the_engine_takes_force(start, terminal, serve):
    target = start(23, "deopt_const")
    wait_for(lambda: has_thread(target, "TruffleCompiler"), "Truffle to compile")
    said = jittop("snapshot", target, "--pane", "deopts", "--trace", "--for", "1s").stderr
    assert "leaves out the flight recording" in said and "--force" in said
    assert "until a restart" in refusal("snapshot", target, "--pane", "profile", "--exact")
    assert not has_thread(target, "JFR Recorder")

    server = serve(target, "--allow-changes")
    screen = terminal(80, 24).start(server.url, *server.login, "--pane", "deopts").expect("Object#price", 90)
    screen.press("e").expect("y confirms, F takes the risk")
    assert not has_thread(target, "JFR Recorder")
    screen.press("F").expect(r"flight\s+recording\s+of\s+Truffle").press("y").expect("Done", 60)
    screen.type("/price\n").expect("Rates::TAX", 90).press("Enter").expect("at deopt_const.rb:6")
    screen.press("e").expect(r"stop the trace of compiles,\s+and").press("y").expect("Done: stop", 60).quit()
    assert "jittop" not in target.jcmd("JFR.check")


@pytest.mark.parametrize("route", ["log", "recording"])
@pytest.mark.parametrize(
    ("script", "options", "words", "cap"),
    [
        ("deopt_const", ["-Dpolyglot.engine.MaximumCompilations=10"], "Maximum compilation count 10 reached", 10),
        ("deopt_cycle", [], "Deopt taken too many times", 100),
    ],
    ids=["cap", "cycle"],
)
def test_truffle_25_gives_up(start, log, route, script, options, words, cap):
    flags = traced(log) if route == "log" else ["-XX:StartFlightRecording"]
    target = start(25, script, *flags, *options, "-Dpolyglot.engine.CompileOnly=price")
    alert, _ = await_alert(target, lambda alert: (alert["rule"], alert["subject"]) == ("compile-abandoned", PRICE))
    assert f"at {script}.rb:6" in alert["message"] and alert["message"].count(words) == 1
    [row] = rows(target, "deopts", "--filter", f"method={PRICE}", "--detail")
    assert (row["verdict"], row["cap"]) == ("capped", cap)
    assert [each["count"] for each in row["detail"]["reasons"]["rows"] if words in each["reason"]] == [1]
    assert check(target, "--for", "1s", status=3)["verdict"] == "at-fault"


def test_the_jits_cpu_has_truffles_threads(start):
    target = start(23, "deopt_const")
    with Stream(target, "--pane", "targets,threads", interval="2s", seconds=PATIENCE) as stream:
        for sample in stream:
            threads = sample["panes"]["threads"]["rows"]
            truffle = sum(row["cpu"] or 0 for row in threads if row["name"].startswith("TruffleCompiler"))
            java = sum(row["cpu"] or 0 for row in threads if row["kind"] == "compiler") - truffle
            if truffle > 5 * java > 0 and sample["panes"]["targets"]["rows"][0]["jit_cpu"] > truffle / 2:
                break
    assert "Truffle's compiles are missing" in pane(target, "memstat")["partial"]


def graalpy(spawn, mode, *flags, **options):
    return spawn(program("graalpy"), *flags, ROOT / "tests" / "workloads" / "truffle_work.py", mode, **options)


def traced_graalpy(spawn, mode, log):
    flags = ["--experimental-options", "--engine.TraceSplitting", "--engine.TraceCompilation"]
    return graalpy(spawn, mode, *flags, "--engine.SplittingTraceEvents", f"--log.file={log.name}", cwd=log.parent)


def test_a_launchers_storm_is_found_through_its_command_line_and_ends_with_the_advice(spawn, log):
    target = traced_graalpy(spawn, "storm", log)
    assert target.pid in [each["pid"] for each in document("list")["targets"]]
    alert, sample = await_alert(target, lambda alert: alert["rule"] == "split-storm")
    target.end()
    assert "__module__" in alert["subject"] and sample["panes"]["splits"]["rows"][0]["verdict"] == "storm"
    assert re.search(r"as at <made\d+>.*NodeGen turned polymorphic", alert["message"])

    log.unlink()
    graalpy(spawn, "storm", *advised_flags(alert["message"]), "--engine.TraceSplitting", f"--log.file={log}")
    wait_for(lambda: len(re.findall("Not enough budget.*__module__", log.read_text())) > 200, "refusals")
    assert not re.search(r"split +\d.*__module__", log.read_text())


def test_a_launchers_warm_up_converges(spawn, log):
    with Stream(traced_graalpy(spawn, "warm", log), "--pane", "splits", interval="1s") as stream:
        for sample in stream:
            assert sample["alerts"] == []
            if {row["verdict"] for row in sample["panes"]["splits"]["rows"]} == {"converged"}:
                break


def test_an_untraced_launcher_is_told_its_own_flags(spawn):
    target = graalpy(spawn, "storm")
    wait_for(lambda: has_thread(target, "TruffleCompiler"), "Truffle to compile")
    assert pane(target, "splits")["reason"].endswith(
        "--engine.TraceSplitting --engine.TraceCompilation --log.file=FILE"
    )
