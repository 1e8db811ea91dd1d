"""The verdict on real JVMs, launched with no flag for jittop's sake."""

import json
import re
import shlex
from pathlib import Path

import pytest
from harness import JITTOP, MIB, as_root, cgroups, jittop, mishaps, rows, wait_for
from harness.java import on_jdks
from harness.verdicts import await_verdict, findings_of, report

slow = pytest.mark.slow
CUTOFF = "-XX:PerMethodRecompilationCutoff"
ONE_COMPILE = "    120    1       3       a.B::c (9 bytes)\n"
SMALL_CACHE = "-XX:ReservedCodeCacheSize=3m"

# The JDK, its program with flags and arguments; then the verdict, words of its sentence, and a finding's rule.
CASES = {
    "hog": (21, ["Hog"], [], "at-fault", "Hog::hog", "compile-memory"),
    "recompiles": (21, ["DeoptStorm"], [120], "at-fault", "deoptimising DeoptStorm::", "deopt-storm"),
    "traps": (21, ["TrapLoop", f"{CUTOFF}=3"], [120], "at-fault", "TrapLoop::victim", "deopt-storm"),
    "huge": (25, ["Huge"], [], "at-fault", "Huge::big is hot", "huge-method"),
    "huge-on-8": (8, ["Huge"], [], "at-fault", "Huge::big is hot", "huge-method"),
    "churning-cache-on-8": (8, ["JavacLoop", SMALL_CACHE], [120], "at-fault", "code cache", "code-cache"),
    "churning-cache": (21, ["JavacLoop", SMALL_CACHE], [120], "at-fault", "code cache", "code-cache"),
    "spinner": (21, ["Spinner"], [], "clear", "the thread report-7", "busy-thread"),
    "direct-leak": (21, ["DirectLeak"], [], "clear", "direct buffers", "memory-growth"),
    "gc": (21, ["GcThrash", "-Xmx64m"], [], "clear", "garbage collection", "busy-gc"),
    "javac": (21, ["JavacLoop"], [120], "warming", "compiles a second", "warm-up"),
    "idle": (21, ["Idle"], [], "clear", "the JVM is idle", None),
    "excluded": (
        21,
        ["Spinner", "-XX:CompileCommand=exclude,Spinner::*"],
        [],
        "at-fault",
        "stays interpreted",
        "interpreted-method",
    ),
    "no-c2": (21, ["Spinner", "-XX:TieredStopAtLevel=1"], [], "unknown", "C1's slower code", "c2-off"),
    "no-compiler": (17, ["Spinner", "-Xint"], [], "at-fault", "switched off", "compiler-off"),
}


@slow
@pytest.mark.parametrize("name", CASES)
def test_a_report_and_the_console_name_the_cause(name, jvm, terminal):
    release, launch, arguments, verdict, words, rule = CASES[name]
    target = jvm(release, *launch, arguments=arguments)
    screen = terminal(80, 24).start(target)
    if name == "hog":
        screen.expect("JIT")
        target.send()
    if name.startswith("churning"):  # on a busy host the cache can take longer to fill than the report lasts
        await_verdict(target, verdict, words)
    status, reported = report(target, "--for", "10s")
    assert (reported["verdict"], words in reported["summary"]) == (verdict, True), reported["summary"]
    rules = [row["rule"] for row in findings_of(reported)]
    assert rule in rules if rule else rules == []
    assert status == (3 if reported["alerts"] else 0)
    screen.expect(r"\s+".join(map(re.escape, words.split()))).quit()


@slow
@on_jdks(8, 21)
def test_a_stopped_compiler_is_at_fault(jdk, jvm):
    target = jvm(jdk, "JavacLoop", SMALL_CACHE, "-XX:-UseCodeCacheFlushing", arguments=[120])
    seen = await_verdict(target, "at-fault", "the compiler has stopped")
    assert "-XX:ReservedCodeCacheSize=240m" in findings_of(seen)[0]["advice"]


def test_a_hot_huge_method_is_named_with_its_size_and_the_flag(jvm):
    seen = await_verdict(jvm(21, "Huge"), "at-fault", "too large to compile")
    [finding] = findings_of(seen)
    assert (finding["rule"], finding["subject"], finding["pane"]) == ("huge-method", "Huge::big", "interpreter")
    assert "9827 bytecodes" in finding["evidence"] and "-XX:-DontCompileHugeMethods" in finding["advice"]


@slow
def test_a_huge_method_that_is_no_longer_hot_is_no_finding(jvm):
    target = jvm(21, "HugeOnce")
    assert rows(target, "methods", "--filter", "HugeOnce::big barred~large warm=yes")
    seen = await_verdict(target, "clear", "the thread main")
    assert not seen["alerts"] and [row["rule"] for row in findings_of(seen)] == ["busy-thread"]


@slow
@pytest.mark.parametrize("launch", [["Huge"], ["Spinner", "-XX:CompileCommand=exclude,Spinner::*"]])
def test_without_samples_an_uncompiled_method_is_only_suspected(launch, jvm):
    _, seen = report(jvm(21, *launch), "--for", "6s", env=mishaps(NO_PERF="1"))
    assert (seen["verdict"], seen["alerts"]) == ("unknown", []) and f"{launch[0]}::" in seen["summary"]
    assert "--exact" in findings_of(seen)[0]["advice"]


@slow
def test_without_samples_a_jvm_with_no_huge_method_is_clear(jvm):
    _, spinner = report(jvm(21, "Spinner"), "--for", "10s", env=mishaps(NO_PERF="1"))
    assert spinner["verdict"] == "clear"


@slow
def test_a_flight_recording_shows_a_method_that_stays_interpreted(jvm, tmp_path):
    file = tmp_path / "huge.jfr"
    jvm(21, "Huge", f"-XX:StartFlightRecording=settings=profile,duration=8s,filename={file}")
    wait_for(lambda: file.exists() and file.stat().st_size and "Huge::big" in report(file)[1]["summary"], "the file")
    assert report(file)[1]["verdict"] == "at-fault"


@slow
@pytest.mark.parametrize(("setting", "verdict"), [("", "unknown"), (",+jdk.Compilation#threshold=0ms", "at-fault")])
def test_a_storm_in_a_flight_recording_is_never_called_warm_up(setting, verdict, jvm, tmp_path):
    file = tmp_path / "storm.jfr"
    target = jvm(21, "DeoptStorm", f"-XX:StartFlightRecording=filename={file}{setting}", arguments=[8])
    target.process.wait(60)
    assert report(file)[1]["verdict"] == verdict


@slow
def test_a_closed_jvm_gets_no_verdict_and_the_way_to_open_it(jvm):
    target = jvm(21, "Huge")
    _, busy = report(target, "--for", "6s", "--no-memory")
    assert busy["verdict"] == "unknown" and "--no-memory" in busy["summary"]
    _, shut = report(target, "--for", "2s", "--no-memory", "--no-attach")
    assert shut["verdict"] == "unknown" and "--no-attach" in shut["summary"]


@slow
def test_a_long_compile_is_an_alert_and_its_advice_stops_it(jvm, configure):
    configure("[alerts]\ncompile-time = 300ms\ncompile-memory = off\n")
    target = jvm(21, "Hog")
    target.send()
    [finding] = findings_of(await_verdict(target, "at-fault", "Hog::hog has run too long"))
    command = shlex.split(re.search(r"`jittop (stop [^`]*)`", finding["advice"])[1])
    assert finding["rule"] == "compile-time" and "Hog::hog" in jittop(*command).stderr


@slow
@on_jdks(8, 21)
def test_the_advised_flag_caps_the_compile(jdk, jvm, configure):
    configure("[alerts]\ncompile-memory = 20M\n")
    first = jvm(jdk, "Hog", "-XX:+DisableAttachMechanism", "-XX:-TieredCompilation")
    first.send()
    advice = findings_of(await_verdict(first, "at-fault", "Hog::hog"))[0]["advice"]
    first.end()
    flag = re.search(r"-XX:CompileCommand=\S+", advice)[0]
    second = jvm(jdk, "Hog", flag, "-XX:+PrintCompilation")
    second.send()
    second.wait_to_print("out of nodes")
    assert "during split" not in second.output()


@slow
def test_a_method_that_c2_gave_up_on_is_an_alert(jvm):
    target = jvm(21, "TrapLoop", f"{CUTOFF}=0", arguments=[60])
    seen = await_verdict(target, "at-fault", "has given up on TrapLoop::")
    assert findings_of(seen)[0]["rule"] == "compile-abandoned"


@pytest.mark.parametrize("reason", ["Maximum compilation count 100 reached.", "Deopt taken too many times."])
def test_a_call_target_that_truffle_gave_up_on_is_an_alert(reason, tmp_path):
    log = tmp_path / "engine.log"
    done = "[engine] opt done   engine=1  id=7  Cart#total  |Tier 2|Time 9(8+1)ms|AST 5|Src cart.rb:3\n"
    log.write_text(
        done * 12 + f"[engine] opt failed engine=1  id=7  Cart#total  |Tier 2|Time 9(8+1)ms|Reason: {reason}\n"
    )
    status, seen = report(log)
    assert (status, seen["verdict"]) == (3, "at-fault")
    assert [(alert["rule"], alert["subject"]) for alert in seen["alerts"]] == [("compile-abandoned", "Cart#total")]


@pytest.mark.parametrize(
    "text",
    [
        "hello\n",
        f"# A fatal error has been detected by the Java Runtime Environment:\n{ONE_COMPILE}",
    ],
)
def test_a_file_that_is_not_understood_is_never_clear(text, tmp_path):
    (tmp_path / "file.log").write_text(text)
    assert report(tmp_path / "file.log")[1]["verdict"] == "unknown"


def watch_until_it_ends(spawn, target):
    """At the usual interval, so that a compile can come and kill between two samples."""
    checker = spawn(JITTOP, "check", target, "--for", "60s", "--format", "json", ready=None)
    wait_for(lambda: "lookout" in thread_names(checker.pid), "jittop to watch the compiler")
    return checker


def thread_names(pid):
    return [path.read_text().strip() for path in Path(f"/proc/{pid}/task").glob("*/comm")]


def outcome_of(checker):
    status = checker.process.wait(60)
    return status, json.loads(checker.output().splitlines()[-1])["targets"][0]


@slow
def test_a_kill_does_not_accuse_an_ordinary_compile(jvm, spawn):
    target = jvm(21, "JavacLoop", arguments=[60])
    checker = watch_until_it_ends(spawn, target)
    wait_for(lambda: rows(target, "compiles", "--filter", "state=running"), "a compile")
    target.process.kill()
    status, seen = outcome_of(checker)
    assert (status, seen["alerts"]) == (0, []) and "::" not in seen["ending"] + seen["summary"]


@as_root
@slow
@pytest.mark.parametrize(("main", "verdict"), [("Hog", "at-fault"), ("DirectLeak", "clear")])
def test_an_oom_kill_is_laid_at_the_right_door(main, verdict, limited_cgroup, jvm, spawn):
    cgroups.kill_over(limited_cgroup, (160 if main == "Hog" else 400) * MIB)
    target = jvm(21, main, "-XX:MaxDirectMemorySize=1g", wrapper=cgroups.inside(limited_cgroup))
    checker = watch_until_it_ends(spawn, target)
    target.send()
    status, seen = outcome_of(checker)
    assert (status, seen["verdict"]) == (3, verdict), seen["summary"]
    assert "target-ended" in [alert["rule"] for alert in seen["alerts"]]
    assert ("Hog::hog" if main == "Hog" else "direct buffers") in seen["summary"]
    assert not any("`jittop" in (row["advice"] or "") for row in findings_of(seen))


@slow
def test_a_server_tells_the_verdict_and_its_advice_names_the_url(jvm, serve):
    target = jvm(21, "Hog")
    server = serve(target)
    await_verdict(server.url, "clear", "idle", *server.login)
    assert report(server.url, "--for", "1s", *server.login)[1]["verdict"] == "clear"
    target.send()
    seen = await_verdict(server.url, "at-fault", "Hog::hog", *server.login)
    assert f"jittop ceiling set {server.url}#{target.pid} Hog::hog" in findings_of(seen)[0]["advice"]
    assert re.search(
        r'^jittop_verdict\{.*verdict="at-fault"\} 1$', server.request("/metrics").body.decode(), re.MULTILINE
    )
