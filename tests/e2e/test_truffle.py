"""Truffle's logs and recordings, made up to have what no engine at hand would write. test_engines.py has real ones."""

import datetime
import sys
import time

import pytest
from harness import document, jittop, pane, rows
from workloads import truffle_lines as lines
from workloads.recordings import OLD_TRUFFLE, TRUFFLE, Recording

CYCLE = "a.BailoutException$1: Deopt taken too many times. Deopt Node: 79|Deopt. This could indicate a deopt cycle."
CAP = "Maximum compilation count 40 reached."
TRACED = ["--engine.TraceCompilation", "--engine.TraceSplitting"]


def check(*arguments, status=3):
    return document("check", *arguments, status=status)["targets"][0]


def splits(first, count, name="f", **options):
    return "".join(lines.split(number, name, **options) for number in range(first, first + count))


def counts_of(row, child):
    return {each[child.removesuffix("s")]: each["count"] for each in row["detail"][child]["rows"]}


@pytest.fixture
def log(tmp_path):
    def write(*texts):
        (tmp_path / "engine.log").write_text("".join(texts))
        return tmp_path / "engine.log"

    return write


@pytest.fixture
def stand_in_engine(spawn, log):
    """A process that names the log as an engine would, and has run for a few seconds."""

    def start(*flags):
        script = "import time; time.sleep(3); print('READY', flush=True); time.sleep(600)"
        return spawn(sys.executable, "-c", script, *flags, f"--log.file={log()}")

    return start


@pytest.mark.parametrize(
    ("text", "name", "verdict", "status"),
    [
        ("".join(lines.split(i, "f") for i in range(240)), "splits", "suspect", 3),
        ("".join(lines.split(i, "f") for i in range(10)), "splits", "warming", 0),
        ("".join(lines.split(150000 + i, "f") for i in range(10)), "splits", "suspect", 3),
        (lines.split(0, "f") + lines.refusal("f") * 200, "splits", "capped", 0),
        (lines.split(0, "f") + lines.done(1, "g", 0) + lines.done(2, "h", 60), "splits", "converged", 0),
        (lines.done(1, "g", 0) + splits(0, 240) + lines.done(2, "h", 60), "splits", "suspect", 3),
        ("".join(splits(10 * i, 10) + lines.done(i, "g", i) for i in range(60)), "splits", "storm", 3),
        ("".join(lines.done(4, "f", i / 10) for i in range(200)), "deopts", "storm", 3),
        ("".join(lines.done(4, "f", i / 10) for i in range(200)) + lines.done(5, "g", 900), "deopts", "suspect", 3),
        ("".join(lines.done(i, "f", i / 10) for i in range(200)), "deopts", "warming", 0),
        ("".join(lines.done(4, "f", i * 120) for i in range(200)), "deopts", "warming", 0),
    ],
    ids=[
        "endless",
        "bounded",
        "excerpt",
        "budget",
        "settled",
        "until the last time",
        "timed",
        "loop",
        "past loop",
        "namesakes",
        "rare",
    ],
)
def test_verdicts_on_finished_truffle_logs(tmp_path, text, name, verdict, status):
    log = tmp_path / "engine.log"
    for variant in [
        text,
        text.replace(" split ", "\xa0split\xa0").replace("\n", "\r"),
        "\ufeff" + "".join(f"12:00 INFO {line}\r\n\r\nprogram output\r\n" for line in text.splitlines()),
    ]:
        log.write_text(variant)
        assert rows(log, name)[0]["verdict"] == verdict
        assert bool(check(log, status=status)["alerts"]) == bool(status)


@pytest.mark.parametrize(
    ("marks", "tail", "rate"),
    [
        ([0, 0.5, 28, 56, 56.5], 0, 48),
        ([0, 60], 10, 48),
        ([i / 2 for i in range(41)], 3, 48),
        ([0, 1], 2000, None),
        ([5], 500, None),
        ([], 500, None),
    ],
    ids=["scarce", "two times", "plenty", "only at the start", "one time", "none"],
)
def test_a_steady_rate_of_splits_is_measured_or_null(log, marks, tail, rate):
    texts, made = [], 0
    for seconds in marks:
        due = int(48 * seconds) - made
        texts += [splits(made, due), lines.done(made, "g", seconds)]
        made += due
    [row] = rows(log(*texts, splits(made, tail)), "splits")
    assert row["rate"] == (rate and pytest.approx(rate, rel=0.1))
    assert (row["timeline"] is not None) == (len(marks) > 10)


def test_a_burst_between_two_distant_times_is_not_spread_into_a_storm(log):
    later = [lines.done(2, "g", 100), splits(700, 300, "other{}"), lines.done(3, "g", 101), lines.done(4, "g", 200)]
    assert check(log(lines.done(1, "g", 0), splits(0, 700), *later), status=0)["verdict"] == "clear"


@pytest.mark.parametrize("name", ["Array#|", "|", "<|", "a | b", "Long" * 15 + "#|", "Long" * 15])
def test_a_name_keeps_its_bars(log, name):
    opts = [lines.done(1, name, 0), lines.deopt(1, name, 1), lines.invalidated(1, name, 2, "x"), lines.done(1, name, 3)]
    path = log(lines.split(0, name), lines.refusal(name), *opts)
    assert [(row["name"], row["splits"], row["refused"]) for row in rows(path, "splits")] == [(name, 1, 1)]
    [row] = rows(path, "deopts")
    assert (row["method"], row["compiles"], row["traps"], row["invalidations"]) == (name, 2, 1, 1)
    assert row["source"] == "a.rb:1"


def test_a_split_storm_has_its_sites_its_node_and_the_option_that_bounds_it(log):
    sites = splits(0, 150, site="a.rb~1:0") + splits(150, 90, site="b.rb~2:0")
    marks = lines.polymorphic("IsANodeGen", "f <split-12>", "caller") + lines.polymorphic("Other", "idle", "idler")
    path = log(marks, sites, lines.split(240, "caller"))
    [alert] = check(path)["alerts"]
    assert "as at a.rb~1:0 and b.rb~2:0; IsANodeGen turned polymorphic" in alert["message"]
    assert alert["message"].endswith("--experimental-options --engine.SplittingGrowthLimit=0")
    assert {row["name"]: row["polymorphic"] for row in rows(path, "splits")} == dict.fromkeys(
        ["f", "caller"], "IsANodeGen"
    )


def test_an_alert_says_that_its_storm_is_over(log):
    storm = [splits(10 * i, 10) + lines.done(1, "g", i) for i in range(60)]
    alerts = check(log(*storm, lines.done(2, "h", 200)))["alerts"]
    assert [", but not lately" in alert["message"] for alert in alerts] == [True, True]


def test_a_storm_at_ever_new_sites_names_the_latest_and_not_one_of_start_up(log):
    fresh = [lines.split(number, "f", f"(eval{number})~1:0") for number in range(9, 300)]
    [alert] = check(log(splits(0, 9, site="boot.rb~1:0"), *fresh))["alerts"]
    assert "(300 times, as at (eval299)~1:0)" in alert["message"]


def test_no_budget_bounds_forced_splits(log):
    [alert] = check(log(splits(0, 240, site="", calls=0)))["alerts"]
    assert "its language copies it" in alert["message"] and alert["message"].endswith("--engine.Splitting=false")


@pytest.mark.parametrize(
    ("reason", "words"), [(CYCLE, "Deopt taken too many times"), (CAP, "Maximum compilation count 40 reached")]
)
@pytest.mark.parametrize("with_trace", [False, True])
def test_giving_up_is_an_alert_and_counts_once(log, reason, words, with_trace):
    cycles = [lines.done(7, "f", i) + lines.invalidated(7, "f", i, "TAX changed") for i in range(12)]
    trace = f"[engine] opt fail         {'f':50}|AST 5\n\n{reason}\n\tat a.B.c(B.java:1)\n"
    path = log(*cycles, lines.failed(7, "f", 12, reason), trace * with_trace)
    [alert] = check(path)["alerts"]
    assert alert["rule"] == "compile-abandoned" and "at a.rb:1, reason: TAX changed" in alert["message"]
    assert f"no more: {words}; it stays interpreted" in alert["message"]
    [row] = rows(path, "deopts", "--detail")
    assert (row["failures"], row["given_up"], row["verdict"]) == (1, words, "capped")
    assert counts_of(row, "reasons") == {"TAX changed": 12, words: 1}


def test_another_failure_for_good_is_a_note(log):
    seen = check(log(lines.failed(7, "f", 0, "a.PermanentBailoutException: Too deep inlining.")), status=0)
    [note] = seen["panes"]["overview"]["rows"]
    assert note["rule"] == "compile-failed" and note["evidence"].endswith("no more: Too deep inlining")
    assert "given up on f" in seen["summary"]


@pytest.mark.parametrize(("more", "compiles", "cap"), [("", 3, None), ("|CompId 9", 3, 100), ("|CompId 9", 101, None)])
def test_the_cap_is_shown_only_where_it_is_known(log, more, compiles, cap):
    [row] = rows(log(*(lines.done(1, "f", i, more) for i in range(compiles))), "deopts")
    assert row["cap"] == cap


def utc(seconds):
    return f"UTC {datetime.datetime.fromtimestamp(seconds, datetime.UTC):%Y-%m-%dT%H:%M:%S.%f}"[:-3]


@pytest.mark.parametrize(
    ("now", "clock"), [(time.time, utc), (time.monotonic, lambda seconds: f"Timestamp {int(seconds * 1e9)}")]
)
@pytest.mark.parametrize("shift", [-20, 10**6], ids=["this boot", "an earlier boot"])
def test_one_look_at_a_process_times_its_backlog_and_drops_an_earlier_run(stand_in_engine, log, now, clock, shift):
    target = stand_in_engine(*TRACED, "--engine.MaximumCompilations=500")
    earlier = splits(0, 300, "old") + lines.done(4, "old", now() + shift, clock=clock)
    earlier += f"[engine] opt fail         old |AST 5\n{CAP}\n"
    loop = [splits(i, 1) + lines.done(4, "f", now() - 2 + i / 50, clock=clock) for i in range(100)]
    log(earlier, *loop)
    panes = document("snapshot", target, "--pane", "deopts,splits")["targets"][0]["panes"]
    [row] = panes["deopts"]["rows"]
    assert (row["method"], row["count"], row["cap"]) == ("f", 99, 500)
    assert row["verdict"] == "suspect" and 0 < row["rate"] <= 50
    assert [(row["name"], row["splits"]) for row in panes["splits"]["rows"]] == [("f", 100)]


def test_a_log_of_compiles_alone_does_not_pass_for_one_without_splits(stand_in_engine):
    table = pane(stand_in_engine("-Dpolyglot.engine.TraceCompilation=true"), "splits")
    assert table["state"] == "unavailable" and "-Dpolyglot.engine.TraceSplitting=true" in table["reason"]


def test_a_jvms_log_of_truffles_compiles_is_no_storm_and_no_verdict(log):
    method = "com.oracle.truffle.runtime.OptimizedCallTarget::profiledPERoot (57 bytes)"
    compiles = [
        f"{100 * i:7} {i:4}       4       {method}{ending}\n"
        for i in range(1, 300)
        for ending in ("", "   made not entrant")
    ]
    seen = check(log(*compiles), status=0)
    assert seen["verdict"] == "unknown" and "does not name its call targets" in seen["summary"]


class Engine(Recording):
    def __init__(self, prefix):
        super().__init__()
        self.prefix = prefix

    def tell(self, event, at, *values, identity=1, name="Object#price", source="a.rb:6"):
        target = [1, identity, f"{source} 0x288abf4c"] if self.prefix == TRUFFLE else [source]
        duration = 0 if (self.prefix, event) == (OLD_TRUFFLE, "CompilationFailure") else 10**8
        self.add(self.prefix + event, duration, *target, name, *values, at=at)


both_layouts = pytest.mark.parametrize("prefix", [OLD_TRUFFLE, TRUFFLE], ids=["23", "25"])


@both_layouts
def test_a_recording_has_a_storm_with_its_reason_and_source(tmp_path, prefix):
    engine = Engine(prefix)
    engine.tell("Compilation", 0, True, 300, identity=2, source="b.rb:9")
    for second in range(20):  # each thread's events come in a batch
        for quarter in range(4):
            engine.tell("Compilation", second + quarter / 4, True, 500)
        for quarter in range(4):
            engine.tell("AssumptionInvalidation", second + quarter / 4 + 0.2, "TAX changed")
    path = engine.save(tmp_path / "a.jfr")
    [alert] = check(path)["alerts"]
    assert alert["rule"] == "deopt-storm" and "at a.rb:6, reason: TAX changed" in alert["message"]
    storm, namesake = rows(path, "deopts")
    assert (storm["compiles"], storm["invalidations"], storm["estimated"]) == (80, 80, prefix == OLD_TRUFFLE)
    assert (namesake["source"], namesake["count"]) == ("b.rb:9", 0)
    [method] = rows(path, "methods")
    assert (method["compiles"], method["code_size"], method["source"]) == (81, 800, None)
    assert method["compile_time"] == pytest.approx(8.1)
    windows = rows(path, "warmup")
    assert sum(window["truffle_compiles"] for window in windows) == 81 and windows[0]["verdict"] == "warming"


@both_layouts
def test_many_copies_of_a_function_are_no_storm(tmp_path, prefix):
    """Each is compiled, deoptimised once and compiled again, and then one change invalidates them all."""
    engine = Engine(prefix)
    for copy in range(100):
        for event, *values in [["Compilation", True, 9]] * 2 + [["Deoptimization"], ["Compilation", True, 9]]:
            engine.tell(event, copy / 4, *values, identity=copy)
    for event, *values in [["AssumptionInvalidation", "x"], ["Compilation", True, 9]]:
        for copy in range(100):
            engine.tell(event, 26, *values, identity=copy)
    assert check(engine.save(tmp_path / "a.jfr"), status=0)["verdict"] == "clear"


@both_layouts
def test_a_recording_has_failures_for_good_and_those_that_are_tried_again(tmp_path, prefix):
    engine = Engine(prefix)
    for attempt in range(40):
        engine.tell("Compilation", attempt, False, 0, identity=2, name="g")
        engine.tell("CompilationFailure", attempt, False, "a.BailoutException: No\nluck", identity=2, name="g")
    engine.tell("Compilation", 41, False, 0)
    engine.tell("CompilationFailure", 41, True, CYCLE)
    seen = check(engine.save(tmp_path / "a.jfr"))
    findings = [(row["rule"], row["subject"]) for row in seen["panes"]["overview"]["rows"]]
    assert findings == [("compile-abandoned", "Object#price"), ("compile-failed", "g")]
    counts = {row["method"]: (row["compiles"], row["failures"]) for row in seen["panes"]["deopts"]["rows"]}
    assert counts == {"Object#price": (0, 1), "g": (0, 40)}
    assert {row["longest_compile"] for row in rows(tmp_path / "a.jfr", "methods")} == {
        0.1 if prefix == TRUFFLE else None
    }


@pytest.mark.parametrize("command", ["check", "report", "snapshot", "stacks"])
def test_force_needs_something_to_force(log, command):
    assert "--force goes with" in jittop(command, log(splits(0, 1)), "--force", status=2).stderr
