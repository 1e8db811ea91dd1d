"""hs_err and replay files of real JVMs, and the made-up ones of tests/fixtures/field."""

import re
import resource
import signal

import pytest
from harness import FIXTURES, MIB, document, jittop, refusal, rows
from harness.java import on_jdks
from harness.verdicts import findings_of, report

FIELD = FIXTURES / "field"
SETTLE = "com.acme.shop.Ledger::settle"
ONLY_HOG = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Hog::*", "-XX:+UnlockDiagnosticVMOptions"]
ABORTING = [*ONLY_HOG, "-XX:+AbortVMOnCompilationFailure", "-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=100"]


def no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.fixture
def crash(jvm, tmp_path):
    def run(jdk, main, *flags, **options):
        """The JVM's output, its hs_err file and its replay file."""
        target = jvm(jdk, main, *flags, cwd=tmp_path, preexec_fn=no_core, **options)
        target.process.communicate(b"go\n", timeout=120)
        return target.log, tmp_path / f"hs_err_pid{target.pid}.log", tmp_path / f"replay_pid{target.pid}.log"

    return run


def crash_alert(target):
    [finding] = [finding for finding in findings_of(target) if finding["rule"] == "jvm-crash"]
    return finding


def exported(path):
    return jittop("ceiling", "export", path).stdout.split()


def test_running_out_of_memory_in_a_compile():
    path = FIELD / "hs_err-oom.log"
    status, target = report(path)
    assert (status, target["verdict"], target["pid"], target["version"]) == (3, "at-fault", 4242, "21.0.5")
    assert target["summary"] == f"The JIT was at fault: the JVM ran out of native memory while C2 compiled {SETTLE}."
    assert [(finding["rule"], finding["subject"]) for finding in findings_of(target)] == [("jvm-crash", SETTLE)]
    [row] = rows(path, "crash")
    assert (row["cause"], row["request"], row["age"], row["id"], row["tier"]) == ("native-memory", MIB, 2.3, 7001, 4)
    assert {row["method"]: row["compiles"] for row in rows(path, "methods")}[SETTLE] == 1
    [trap] = rows(path, "deopts")
    assert trap["method"].startswith("com.acme.shop.Cart::total")
    assert (trap["traps"], trap["bci"], trap["count"]) == (1, 15, 0)
    assert len(rows(path, "codecache")) == 3
    assert exported(path)[-1] == f"-XX:CompileCommand=option,{SETTLE},intx,MaxNodeLimit,1"


def test_a_crash_in_an_osr_compile():
    path = FIELD / "hs_err-segv.log"
    assert "Report::render was being compiled by C2 (OSR at 20) when the JVM crashed with SIGSEGV" in (
        jittop("check", path, status=3).stdout
    )
    [row] = rows(path, "crash")
    assert (row["id"], row["osr_bci"], row["bytecodes"], row["uptime"]) == (1300001, 20, 4000, 312345.678)
    assert exported(path)[-1] == "-XX:CompileCommand=exclude,com.acme.shop.Report::render"


def test_a_replay_file_names_the_compile_and_what_it_inlined():
    path = FIELD / "replay.log"
    status, target = report(path)
    assert (status, target["verdict"], crash_alert(target)["subject"]) == (3, "at-fault", SETTLE)
    [row] = rows(path, "crash")
    assert (row["tier"], row["compiler"]) == (4, "c2")
    [call] = rows(path, "inlining")
    assert (call["caller"], call["callee"], call["bci"]) == (SETTLE, "com.acme.shop.Cart::size", 4)
    assert re.search(r"1 +4 +com.acme.shop.Cart::size", jittop("report", path, status=3).stdout)


def test_the_console_opens_on_the_crash(terminal):
    screen = terminal(80, 24).start(FIELD / "replay.log").expect("^ The JIT was at fault: the JVM died while C2")
    screen.expect(rf"^>! {SETTLE} +jvm-crash").press("Enter").expect(r"\[D crash\]").expect("had inlined")
    screen.press("Enter").expect(r"1 +4 +com.acme.shop.Cart::size").quit()


@on_jdks(8, 11, 17, 21, 25, quick=25)
def test_real_files_name_the_method_and_the_exported_flag_avoids_the_crash(crash, jvm, jdk):
    output, hs_err, replay = crash(jdk, "Hog", *ABORTING, "-Xmx64m")
    for path in (hs_err, replay):
        status, target = report(path)
        finding = crash_alert(target)
        assert (status, target["verdict"]) == (3, "at-fault")
        assert (finding["subject"], finding["compiler"]) == ("Hog::hog", "c2")
        assert exported(path) == ["-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Hog::hog"]
    target = document("snapshot", hs_err, "--pane", "crash,deopts,flags,memory,codecache")["targets"][0]
    panes = {name: pane["rows"] for name, pane in target["panes"].items()}
    assert target["version"].startswith("1.8.0" if jdk == 8 else f"{jdk}")
    assert panes["crash"][0]["machine_size"] > panes["crash"][0]["machine_left"] > 0
    assert not any(row["count"] for row in panes["deopts"])
    assert "-XX:MaxNodeLimit=1000" in [row["flag"] for row in panes["flags"]]
    assert MIB < next(row["committed"] for row in panes["memory"] if row["area"] == "heap") <= 64 * MIB
    assert len(panes["codecache"]) == (1 if jdk == 8 else 3)
    assert report(output)[1]["summary"].endswith("crashed on an internal error in its compiler.")

    together = "".join(path.read_text(errors="replace") for path in (output, replay, hs_err))
    assert [row["method"] for row in rows("-", "crash", input=together)] == ["Hog::hog"]

    again = jvm(jdk, "Hog", *ABORTING, *exported(hs_err), "-XX:+PrintCompilation", preexec_fn=no_core)
    again.send()
    again.wait_to_print("Hog::spin @")  # by then Hog::hog has run far more often than a compile needs
    assert again.alive()


def with_little_memory(jdk):
    """Flags and a wrapper under which the compile of Hog cannot have the memory that it needs."""
    if jdk >= 21:
        return [], ["env", "MALLOC_ARENA_MAX=1", "prlimit", f"--data={230 * MIB}"]
    return [f"-XX:MallocMaxTestWords={100 * MIB // 8}"], []


@pytest.mark.slow
@on_jdks(8, 11, 17, 21, 25)
def test_a_real_malloc_fails_in_a_compile_and_the_exported_flag_avoids_it(crash, jvm, jdk):
    limit, wrapper = with_little_memory(jdk)
    flags = [*ONLY_HOG, *limit, "-Xmx32m", "-XX:+UseSerialGC", "-XX:CICompilerCount=2"]
    _, hs_err, _ = crash(jdk, "Hog", *flags, wrapper=wrapper)
    status, target = report(hs_err)
    assert (status, target["verdict"]) == (3, "at-fault")
    assert target["summary"].endswith("ran out of native memory while C2 compiled Hog::hog.")
    jvm(jdk, "Hog", *flags, *exported(hs_err), "-XX:+PrintCompilation", wrapper=wrapper, preexec_fn=no_core).run_hog()


@on_jdks(8, 11, 17, 21, 25, quick=21)
def test_a_real_crash_outside_the_compiler_is_an_alert_and_clear(crash, jdk):
    _, hs_err, _ = crash(jdk, "Crasher")
    status, target = report(hs_err)
    assert (status, target["verdict"], crash_alert(target)["subject"]) == (3, "clear", hs_err.name)
    assert target["summary"].startswith("It was not the JIT: the JVM crashed with SIGSEGV outside its compiler")
    assert exported(hs_err) == []


@pytest.mark.slow
@on_jdks(8, 11, 17, 21, 25)
def test_a_signal_from_outside_is_told_as_such(jvm, jdk, tmp_path):
    target = jvm(jdk, "Idle", cwd=tmp_path, preexec_fn=no_core)
    target.process.send_signal(signal.SIGSEGV)
    target.process.wait(60)
    summary = report(tmp_path / f"hs_err_pid{target.pid}.log")[1]["summary"]
    assert summary == "It was not the JIT: the JVM was sent SIGSEGV by another process."


@on_jdks(11, 17, 21, 25, quick=21)
def test_the_same_sections_of_a_living_jvm_are_no_crash(jvm, jdk):
    target = jvm(jdk, "Idle", "-XX:CICompilerCount=3")
    text = target.jcmd("VM.info")
    assert "no alert" in jittop("check", "-", input=text).stdout
    assert "-XX:CICompilerCount=3" in [row["flag"] for row in rows("-", "flags", input=text)]


def test_there_is_no_flag_to_export_from_too_little():
    head = "# There is insufficient memory for the Java Runtime Environment to continue.\n"
    assert "no launch flag follows from standard input" in refusal("ceiling", "export", "-", input=head)


def test_a_full_metaspace_is_named_with_its_flag(crash):
    flags = ["-XX:MaxMetaspaceSize=4m", "-XX:+CrashOnOutOfMemoryError"]
    _, hs_err, _ = crash(21, "JavacLoop", *flags, arguments=[30])
    _, target = report(hs_err)
    assert target["verdict"] == "clear" and "OutOfMemoryError in Metaspace" in target["summary"]
    assert "-XX:MaxMetaspaceSize" in crash_alert(target)["advice"]
