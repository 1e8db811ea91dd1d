"""A real arm64 JVM under qemu-user, read by the arm64 jittop and by the native one.

The emulator keeps the JVM's addresses, thread ids and signals, so /proc shows it much as a real machine would.
It has no ptrace and no perf_event_open; test_arm64_guest.py has a kernel for those.
"""

import platform
import re
import resource
import signal

import harness
import pytest
from harness import arm64, document, jittop, pane, refusal, rows, wait_for
from harness.guarding import EventLog, freeze_in_compile
from harness.verdicts import await_verdict, findings_of, report

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="on arm64 the other tests run natively"),
]

PATIENT = ["--timeout", "60s"]
ALL_ROWS = ["--top", "1000000"]
LOGGED = "-XX:+PrintCompilation"
SEALED = ["-XX:+DisableAttachMechanism", "-XX:+PerfDisableSharedMem"]
# Without tiers, C2 takes up the method at its first call, and an emulated JVM is spared C1's compile of it.
HOG_AT_ONCE = [
    "-Xcomp",
    "-XX:-TieredCompilation",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=compileonly,Hog::hog",
]
# Between two compiles of this JVM, nothing is under way.
SETTLED = ["-Xbatch", "-XX:+SegmentedCodeCache", "-XX:Tier3InvocationThreshold=20", "-XX:Tier4InvocationThreshold=600"]
CODE_LINE = re.compile(r"^(\d+) ([1-4]) 0 (\S+)\.([^.\s]+)\(.*, (\w+) - (\w+)\]$", re.M)


def no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.fixture
def arm64_jittop(tmp_path, monkeypatch):
    monkeypatch.setattr(harness, "JITTOP", arm64.write_launcher(tmp_path / "jittop-arm64"))


@pytest.fixture(params=["arm64", "x86-64"])
def either_jittop(request):
    if request.param == "arm64":
        request.getfixturevalue("arm64_jittop")
    return request.param


@pytest.fixture
def arm64_jvm(jvm):
    def start(main, *flags, emulation=(), **options):
        wrapper = arm64.emulator(*emulation)
        flags = ["-XX:+UseSerialGC", "-Xmx64m", *flags]
        return jvm(17, main, *flags, java=arm64.java(), wrapper=wrapper, preexec_fn=no_core, **options)

    return start


def test_hsperfdata_and_the_attach_socket(arm64_jvm, arm64_jittop, closed_memory):
    target = arm64_jvm("Idle", *SETTLED)
    [seen] = document("snapshot", target, "--pane", "targets", "--no-attach", *PATIENT)["targets"]
    assert (seen["pid"], seen["name"]) == (target.pid, "Idle") and seen["version"]
    assert seen["panes"]["targets"]["rows"][0]["compiles"] > 0 and not target.listens()
    heaps = {row["heap"] for row in rows(target, "codecache", *PATIENT)}
    assert heaps == {"non-nmethods", "profiled nmethods", "non-profiled nmethods"} and target.listens()
    target.assert_unharmed()


def test_its_memory_reads_as_the_jvm_tells_it(arm64_jvm, either_jittop):
    target = arm64_jvm("Idle", *SETTLED)

    def read_at_one_moment():
        heaps = target.jcmd("Compiler.codecache")
        read = document("snapshot", target, "--pane", "methods,codecache", "--no-attach", *ALL_ROWS, *PATIENT)
        codelist = target.jcmd("Compiler.codelist")
        return target.jcmd("Compiler.codecache") == heaps and (read["targets"][0]["panes"], codelist, heaps)

    panes, codelist, codecache = wait_for(read_at_one_moment, "the code cache to stand still")
    told = {}
    for number, tier, holder, name, start, end in CODE_LINE.findall(codelist):
        told.setdefault(f"{holder}::{name}", []).append((int(number), int(tier), int(end, 16) - int(start, 16)))
    read = {row["method"]: (row["id"], row["tier"], row["code_size"]) for row in panes["methods"]["rows"]}
    assert len(told) > 20
    assert {name: code for name, code in read.items() if code[2]} == {
        name: (*max(codes)[:2], sum(size for _, _, size in codes)) for name, codes in told.items()
    }

    heaps = re.findall(r"'(.*)': size=(\d+)Kb used=(\d+)Kb max_used=(\d+)Kb", codecache)
    assert len(heaps) == 3
    assert {
        row["heap"]: [int(row[column]) // 1024 for column in ("size", "used", "max_used")]
        for row in panes["codecache"]["rows"]
    } == {name: list(map(int, sizes)) for name, *sizes in heaps}
    target.assert_unharmed()


def test_a_sealed_jvm_shows_its_running_compile_and_a_stop_is_refused(arm64_jvm, either_jittop):
    target = arm64_jvm("Hog", *SEALED, *HOG_AT_ONCE, LOGGED)
    row = freeze_in_compile(target)
    wait_for(
        lambda: re.search(rf"\d+ +{row['id']} .* Hog::hog \({row['bytecodes']} bytes\)", target.output()), "its log"
    )
    for arguments in ([], ["--dry-run"]):
        said = refusal("stop", target, "Hog::hog", *arguments, *PATIENT)
        assert "has not been measured on arm64" in said and "--force" in said
    rehearsal = jittop("stop", target, "Hog::hog", "--force", "--dry-run", *PATIENT).stderr
    assert "would stop the compile of Hog::hog" in rehearsal and "nobody has measured" in rehearsal


def test_the_guard_reports_a_compile_and_does_not_stop_it(arm64_jvm, arm64_jittop, spawn, tmp_path):
    target = arm64_jvm("Hog", *SEALED, *HOG_AT_ONCE, LOGGED)
    log = EventLog(tmp_path)
    spawn(harness.JITTOP, "guard", target, "--compile-time", "1s", "--log", log.path, *PATIENT, ready=None)
    assert "without --force it stops nothing: a stop has not been measured on arm64" in log.wait("guarding")["message"]
    target.send()
    refused = log.wait("refused")
    assert refused["method"] == "Hog::hog" and "arm64" in refused["message"]
    assert "COMPILE SKIPPED" not in target.output()


def test_the_limit_of_a_compile_lies_where_it_does_on_x86_64(arm64_jvm):
    """No table exports its place. Only the native jittop has ptrace here."""
    target = arm64_jvm("Hog", *SEALED, *HOG_AT_ONCE, LOGGED)
    freeze_in_compile(target)
    target.process.send_signal(signal.SIGCONT)
    assert "stopped the compile of Hog::hog" in jittop("stop", target, "Hog::hog", "--force", *PATIENT).stderr
    target.wait_to_print("COMPILE SKIPPED")
    assert target.alive() and target.peak_rss() < 250 * harness.MIB


def test_a_ceiling_binds_and_its_log_tells_so(arm64_jvm, arm64_jittop):
    target = arm64_jvm("Hog", *HOG_AT_ONCE, LOGGED)
    jittop("ceiling", "set", target, "Hog::hog", "--nodes", "5000", *PATIENT)
    [ceiling] = rows(target, "ceilings", *PATIENT)
    assert (ceiling["pattern"], ceiling["kind"], ceiling["value"]) == ("Hog::hog", "nodes", 5000)
    target.send()
    target.wait_to_print("COMPILE SKIPPED")
    assert target.peak_rss() < 200 * harness.MIB
    [logged] = rows(target.log, "methods", "--filter", "Hog::hog")
    assert "nodes" in logged["failure"]
    jittop("ceiling", "clear", target, *PATIENT)
    assert "Hog" not in target.directives()


def test_without_samples_a_huge_method_is_suspected_and_not_cleared(arm64_jvm, either_jittop):
    target = arm64_jvm("Huge")
    cause = {"arm64": "perf_event_open fails here", "x86-64": "its code is for arm64 and this jittop's for x86-64"}
    profile = pane(target, "profile", *PATIENT, status=None)
    assert profile["state"] == "unavailable" and cause[either_jittop] in profile["reason"]
    seen = await_verdict(target, "unknown", "Huge::big", *PATIENT)
    assert "--exact" in findings_of(seen)[0]["advice"]


def test_the_arm64_jittop_reads_an_x86_64_jvm_but_takes_no_samples_and_stops_nothing(jvm, arm64_jittop):
    target = jvm(21, "Hog", *SEALED, *HOG_AT_ONCE)
    profile = pane(target, "profile", *PATIENT, status=None)
    assert "its code is for x86-64 and this jittop's for arm64" in profile["reason"]
    freeze_in_compile(target)
    assert "has not been measured under an emulator" in refusal("stop", target, "Hog::hog", *PATIENT)


def test_where_an_emulator_shifts_addresses_the_memory_counts_as_closed(arm64_jvm):
    target = arm64_jvm("Idle", *SEALED, emulation=["-B", "0x100000000000"])
    table = pane(target, "codecache", *PATIENT, status=None)
    assert table["state"] == "unavailable"
    assert "a stop needs the JVM's memory, which is closed" in refusal("stop", target, *PATIENT)
    target.assert_unharmed()


def test_its_crash_log_names_the_compile(arm64_jvm, arm64_jittop, tmp_path):
    aborting = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+AbortVMOnCompilationFailure"]
    target = arm64_jvm("Hog", *HOG_AT_ONCE, *aborting, "-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=100")
    target.send()
    target.process.wait(120)
    hs_err = tmp_path / f"hs_err_pid{target.pid}.log"
    assert "linux-aarch64" in hs_err.read_text(errors="replace")
    status, told = report(hs_err)
    assert (status, told["verdict"], findings_of(told)[0]["subject"]) == (3, "at-fault", "Hog::hog")


def test_its_crash_outside_the_compiler_is_not_blamed_on_it(arm64_jvm, arm64_jittop, tmp_path):
    target = arm64_jvm("Crasher")
    target.process.wait(120)
    _, told = report(tmp_path / f"hs_err_pid{target.pid}.log")
    assert told["summary"].startswith("It was not the JIT: the JVM crashed with SIGSEGV outside its compiler")


def test_its_flight_recording_and_compilation_log_read_alike_on_both_machines(arm64_jvm, tmp_path, monkeypatch):
    recording, log = tmp_path / "busy.jfr", tmp_path / "busy.xml"
    settings = "settings=none,+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=10ms"
    logging = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", f"-XX:LogFile={log}"]
    flags = [f"-XX:StartFlightRecording=filename={recording},{settings}", "-XX:TieredStopAtLevel=1", *logging]
    target = arm64_jvm("Busy", *flags, arguments=[3], ready=None)
    assert target.process.wait(600) == 0

    def read():
        return rows(recording, "profile", *ALL_ROWS), rows(log, "methods", *ALL_ROWS)

    native = read()
    monkeypatch.setattr(harness, "JITTOP", arm64.write_launcher(tmp_path / "jittop-arm64"))
    profile, methods = read()
    assert (profile, methods) == native
    assert any(row["method"].startswith("Busy::") and row["self"] > 0 for row in profile)
    assert any(row["method"].startswith("Busy::large") and row["compiles"] > 0 for row in methods)
