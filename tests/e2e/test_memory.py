"""What jittop reads from a JVM's own memory, with no attach and no flag, and what it does where that is closed."""

import os
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from harness import JITTOP, MIB, Stream, as_root, document, jar, jittop, mishaps, pane, rows, wait_for
from harness.java import any_jdk, on_jdks

EVERY_JDK = (8, 11, 17, 21, 22, 23, 24, 25)
SEALED = ["-XX:+DisableAttachMechanism", "-XX:+PerfDisableSharedMem"]
SMALL_CACHE = ["-XX:ReservedCodeCacheSize=3m"]
OFFSET_AFTER_NAME, ADDRESS_AFTER_NAME = 24, 32  # in an entry of the JVM's table of fields
ALL_ROWS = ["--top", "1000000"]
COMPILE_LINE = re.compile(r"^ *\d+ +(\d+) ([%s!bn ]{5}) +([1-4]) +(\S+)(?: @ -?\d+)? \(\d+ bytes\)(.*)$", re.M)


def target_of(*arguments, **options):
    return document("snapshot", *arguments, **options)["targets"][0]


def row_of(table, method):
    return next(row for row in table if row["method"].split("(")[0] == method)


def after_javac(jvm, jdk, *flags):
    """A JVM whose compilers have finished with a run of javac."""
    target = jvm(jdk, "JavacLoop", *flags, arguments=[4])
    target.wait_to_print("IDLE")
    target.jcmd("VM.version")  # the first attach runs Java code
    tasks = Path(f"/proc/{target.pid}/task")
    readings = []

    def compilers_rest():
        threads = [task for task in tasks.iterdir() if "CompilerT" in read_or_nothing(task / "comm")]
        readings.append([read_or_nothing(task / "stat").split()[13:15] for task in threads])
        return len(readings) >= 20 and all(each == readings[-1] for each in readings[-20:])

    wait_for(compilers_rest, "the compilers to rest", 120)
    return target


def read_or_nothing(path):
    try:
        return path.read_text()
    except OSError:  # the thread has ended
        return ""


def read_at_one_moment(target):
    """jittop's panes and the JVM's own accounts, or None if it has compiled meanwhile, as jcmd can make it do."""

    def ask(command):
        return target.jcmd(command) if target.release > 8 else ""

    log, heaps = target.output(), ask("Compiler.codecache")
    panes = target_of(target, "--pane", "methods,codecache,deopts", "--no-attach", "--detail", *ALL_ROWS)["panes"]
    codelist = ask("Compiler.codelist")
    return (panes, codelist, heaps, log) if (ask("Compiler.codecache"), target.output()) == (heaps, log) else None


def thrown_away(log):
    """How often each method's C2 code was thrown away, by PrintCompilation."""
    lines = COMPILE_LINE.findall(log)
    return Counter(name for _, _, tier, name, rest in lines if tier == "4" and "made not entrant" in rest)


def outdated_before_use(log):
    """The JVM's count can include a C2 compile whose assumptions no longer held when it ended."""
    lines = COMPILE_LINE.findall(log)
    return Counter(without_address(name) for _, _, tier, name, rest in lines if tier == "4" and "SKIPPED" in rest)


def without_address(name):
    return re.sub(r"/(0x)?[0-9a-f]+::", "::", name)


@on_jdks(*EVERY_JDK, quick=21)
@pytest.mark.slow
def test_a_javac_run_that_has_ended_reads_as_the_jvm_tells_it(jvm, jdk):
    target = after_javac(jvm, jdk, "-XX:+PrintCompilation")
    panes, codelist, codecache, log = wait_for(lambda: read_at_one_moment(target), "the code cache to stand still")

    logged = Counter()
    for name, count in thrown_away(log).items():
        logged[without_address(name)] += count
    counted = Counter()
    for row in panes["deopts"]["rows"]:
        counted[without_address(row["method"])] += row["invalidations"]
    assert sum(logged.values()) > 3 and logged <= counted <= logged + outdated_before_use(log)

    methods = {row["method"]: row for row in panes["methods"]["rows"] if row["code_size"]}
    if jdk == 8:
        in_use = {}
        for number, _, _, name, rest in COMPILE_LINE.findall(log):
            in_use[number] = None if rest.strip() else without_address(name)
        assert set(methods) == set(in_use.values()) - {None}
        return

    listed = {}
    for line in codelist.splitlines()[1:]:
        number, tier, state, name, start, end = re.match(r"(\d+) (\d) (\d) (\S+)\(.*, (\w+) - (\w+)\]", line).groups()
        if state == "0" and tier != "0":
            code = (int(number), int(tier), int(end, 16) - int(start, 16))
            listed.setdefault("::".join(name.rsplit(".", 1)), []).append(code)
    assert len(listed) > 1000 and set(methods) == set(listed)
    for name, codes in listed.items():
        row = methods[name]
        assert row["code_size"] == sum(size for _, _, size in codes), name
        assert (row["id"], row["tier"]) == max(codes)[:2], name
        if 1 < len(codes) <= 16:
            assert {version["id"] for version in row["detail"]["versions"]["rows"]} == {
                number for number, _, _ in codes
            }

    heaps = re.findall(r"'(.*)': size=(\d+)Kb used=(\d+)Kb max_used=(\d+)Kb", codecache)
    assert {
        row["heap"]: [int(row[column]) // 1024 for column in ("size", "used", "max_used")]
        for row in panes["codecache"]["rows"]
    } == {name: list(map(int, sizes)) for name, *sizes in heaps}


@on_jdks(*EVERY_JDK, quick=25)
def test_a_sealed_jvm_shows_its_running_compile_also_while_it_is_frozen(jvm, jdk):
    target = jvm(jdk, "Hog", *SEALED)
    with Stream(target, "--pane", "compiles,targets", interval="50ms") as stream:
        target.send()
        seen = stream.until("compiles", lambda row: row["compiler"] == "c2" and (row["growth"] or 0) > 20 * MIB)
        target.freeze()
        [about] = stream.last["panes"]["targets"]["rows"]
    assert (about["access"], about["memory"], about["name"]) == ("memory", True, "Hog")
    assert about["compile_growth"] >= seen["growth"] and about["compiles"] > 0 and about["queue"] is None
    assert (seen["method"], seen["tier"], seen["osr"]) == ("Hog::hog", 4, False) and seen["bytecodes"] > 4000
    assert Path(f"/proc/{target.pid}/task/{seen['thread']}/comm").read_text().startswith("C2 Compiler")

    panes = target_of(target, "--pane", "compiles,memstat,codecache,methods,deopts", *ALL_ROWS)["panes"]
    assert {table["state"] for table in panes.values()} == {"ok"}
    assert row_of(panes["compiles"]["rows"], "Hog::hog")["id"] == seen["id"]
    assert row_of(panes["methods"]["rows"], "Hog::leaf")["code_size"] > 0
    assert target.state() == "T" and target.output() == "READY\n"


@on_jdks(8, 17, 25, quick=17)
def test_a_jvm_that_is_stuck_at_a_safepoint_is_read(jvm, jdk):
    target = jvm(jdk, "Stuck", "-XX:+UseSerialGC", "-Xbatch")
    target.send()
    target.wait_to_print("STUCK")
    asked = ["--pane", "compiles,memstat,codecache,methods,deopts,profile", "--timeout", "500ms", *ALL_ROWS]
    panes = target_of(target, *asked)["panes"]
    target.process.kill()
    assert {table["state"] for table in panes.values()} == {"ok"} and "FREE" not in target.output()
    assert row_of(panes["methods"]["rows"], "Stuck::spin")["tier"] == 4
    assert row_of(panes["profile"]["rows"], "Stuck::spin")["c2"] == 1


@on_jdks(21, 25, quick=21)
@pytest.mark.slow
def test_a_spike_between_two_samples_is_seen_alike_at_any_interval(jvm, jdk):
    target = jvm(jdk, "Hog", "-XX:+PrintCompilation")
    ended = {"method": "Hog::hog", "compiler": "c2", "result": None}
    with Stream(target, "--pane", "memstat") as often, Stream(target, "--pane", "memstat", interval="8s") as seldom:
        target.run_hog()
        peaks = [each.until("memstat", lambda row: ended.items() <= row.items())["peak"] for each in (often, seldom)]
    assert min(peaks) > 150 * MIB and min(peaks) > 0.9 * max(peaks)
    assert "compile-memory" in {alert["rule"] for alert in seldom.last["alerts"]}


@on_jdks(8, 11, 17, 21, 25, quick=25)
@pytest.mark.slow
def test_the_recompiles_of_a_storm_are_those_of_the_log(jvm, jdk):
    target = jvm(jdk, "DeoptStorm", "-XX:+PrintCompilation", *SEALED, arguments=[120])
    looks_a_second = 5 if jdk == 8 else 1  # its sweeper frees much of the code within a second
    with Stream(target, "--pane", "deopts", interval=f"{1000 // looks_a_second}ms") as stream:
        for _ in range(6 * looks_a_second):
            next(stream)
        stream.until("deopts", lambda row: row["method"] == "DeoptStorm::batch" and row["verdict"] == "storm")
        assert "DeoptStorm::batch" in {alert["subject"] for alert in stream.last["alerts"]}
        target.freeze()
        next(stream)
        read = next(stream)["panes"]["deopts"]["rows"]
    logged = rows(target.log, "deopts")
    for method in ["DeoptStorm::batch", "DeoptStorm::victim"]:
        assert row_of(read, method)["count"] == pytest.approx(row_of(logged, method)["count"], rel=0.15)
        assert row_of(read, method)["classes"] is None


@on_jdks(8, 11, 17, 21, 25, quick=21)
@pytest.mark.slow
def test_fresh_classes_of_one_name_are_many_methods_and_no_storm(jvm, jdk):
    target = jvm(jdk, "FreshClasses", "-verbose:class", arguments=[120])
    found = document("check", target, "--for", "8s")["targets"][0]
    defined = len(re.findall(r"(Loaded|load.*\]) FreshClasses\$Query", target.output()))
    assert found["alerts"] == []
    assert 10 < row_of(found["panes"]["deopts"]["rows"], "FreshClasses$Query::applyAsLong")["classes"] <= defined


@on_jdks(*EVERY_JDK, quick=25)
def test_a_huge_method_is_named_as_too_large_and_interpreted(jvm, jdk):
    target = jvm(jdk, "Huge", *["-XX:-UsePerfData"] * (jdk % 2))
    panes = target_of(target, "--pane", "profile,methods", "--for", "1s", *ALL_ROWS)["panes"]
    hottest = panes["profile"]["rows"][0]
    assert (hottest["method"], hottest["interpreted"], hottest["total"]) == ("Huge::big(J)J", 1, None)
    assert hottest["self_share"] > 0.8
    row = row_of(panes["methods"]["rows"], "Huge::big")
    assert (row["barred"], row["warm"], row["code_size"]) == ("too large", True, 0) and row["bytecodes"] > 8000
    threads = {read_or_nothing(task / "comm") for task in Path(f"/proc/{target.pid}/task").iterdir()}
    assert not any("JFR" in name for name in threads)
    assert rows(target, "profile")[0]["method"] == "Huge::big(J)J"


def test_a_huge_method_that_the_jvm_is_told_to_compile_is_not_barred(jvm):
    target = jvm(any_jdk(), "Huge", "-XX:-DontCompileHugeMethods")
    assert "too large" not in {row["barred"] for row in rows(target, "methods", *ALL_ROWS)}


@on_jdks(8, 17, 25, quick=17)
@pytest.mark.parametrize(("flags", "code"), [([], "c2"), (["-XX:TieredStopAtLevel=1"], "c1")])
def test_the_profile_tells_c1_code_from_c2_code(jvm, jdk, flags, code):
    target = jvm(jdk, "Busy", "-Xbatch", *flags, arguments=[120])
    with Stream(target, "--pane", "profile") as stream:
        stream.until("profile", lambda row: row["method"] == "Busy::large(J)J" and row[code] > 0.8 and row["self"] > 20)


def test_among_very_many_threads_the_one_that_runs_is_sampled(jvm):
    target = jvm(any_jdk(), "Crowd", arguments=[400])
    with Stream(target, "--pane", "profile,compiles") as stream:
        stream.until("profile", lambda row: row["method"] == "Huge::big(J)J" and row["self"] > 10)
        assert stream.last["panes"]["compiles"]["state"] == "ok"


@on_jdks(*EVERY_JDK, quick=17)
def test_the_reason_that_c2_gave_up(jvm, jdk):
    cut_off = jvm(jdk, "TrapLoop", "-XX:PerMethodRecompilationCutoff=0", *SEALED, arguments=[60])
    with Stream(cut_off, "--pane", "deopts") as stream:
        stream.until("deopts", lambda row: row["method"] == "TrapLoop::victim" and row["verdict"] == "capped")
    assert (
        "PerMethodRecompilationCutoff"
        in row_of(rows(cut_off, "methods", *ALL_ROWS), "TrapLoop::victim")["barred_reason"]
    )
    cut_off.end()

    failed = jvm(
        jdk, "Hog", "-XX:MaxNodeLimit=10000", "-XX:NodeLimitFudgeFactor=1000", "-XX:+PrintCompilation", *SEALED
    )
    failed.run_hog()
    barred = {row["method"]: row for row in rows(failed, "methods", *ALL_ROWS) if row["barred"] == "no C2"}
    assert list(barred) == ["Hog::hog"] and "gave up on a compile" in barred["Hog::hog"]["barred_reason"]


@on_jdks(*EVERY_JDK, quick=21)
def test_a_compiler_that_has_stopped_for_good_with_no_attach(jvm, jdk):
    expect_a_stop(jvm(jdk, "CodeHoarder", *SMALL_CACHE, "-XX:-UseCodeCacheFlushing", *SEALED))


@pytest.mark.slow
@on_jdks(8, 21, 25)
def test_a_compiler_that_waits_for_room_with_no_attach(jvm, jdk):
    expect_a_stop(jvm(jdk, "CodeHoarder", *SMALL_CACHE, *SEALED))


def expect_a_stop(target):
    target.wait_to_print("Compiler has been disabled")
    with Stream(target, "--pane", "codecache") as stream:
        stream.until("codecache", lambda row: row["compilation"] == "stopped")
        assert "compiler-stopped" in {alert["rule"] for alert in stream.last["alerts"]}


@on_jdks(8, 25)
def test_a_compiler_that_is_off_or_idle_has_not_stopped(jvm, jdk):
    for flags, state in [(["-Xint"], "off"), ([], "enabled")]:
        assert {row["compilation"] for row in rows(jvm(jdk, "Idle", *flags, *SEALED), "codecache")} == {state}


@on_jdks(8, 21)
def test_counters_and_flags_with_no_hsperfdata(jvm, jdk, tmp_path):
    (tmp_path / ".hotspotrc").write_text("+DisableAttachMechanism\n")
    target = jvm(jdk, "Idle", "-XX:-UsePerfData", f"-XX:Flags={tmp_path}/.hotspotrc", arguments=["an argument"])
    [row] = rows(target, "targets")
    assert (row["access"], row["name"]) == ("memory", "Idle") and "DisableAttachMechanism" in row["note"]
    target.assert_unharmed()

    target = jvm(jdk, "Busy", "-XX:+PerfDisableSharedMem", arguments=[60])
    with Stream(target, "--pane", "targets") as stream:
        assert stream.until("targets", lambda row: (row["compiles"] or 0) > 0)["note"] in (
            None,
            "JDK 8 has no compiler commands and no ceilings",
        )
    assert rows(target, "targets", "--no-memory")[0]["compiles"] is None


@as_root
@on_jdks(8, 21)
def test_a_compile_in_a_container_has_the_hosts_thread(confined, jdk):
    outer = confined(jdk, "Hog", *SEALED, wrapper=["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"])
    pid = int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
    with Stream(pid, "--pane", "compiles,profile") as stream:
        outer.send()
        row = stream.until("compiles", lambda row: row["method"] == "Hog::hog" and row["compiler"] == "c2")
        assert Path(f"/proc/{pid}/task/{row['thread']}/comm").read_text().startswith("C2 Compiler")
        stream.until("profile", lambda row: row["method"].startswith("Hog::"))
    outer.process.kill()


@pytest.mark.slow
@on_jdks(25)
def test_graals_compiles_are_seen(jvm, jdk):
    modules = ":".join(jar(name) for name in ["word", "collections", "truffle-compiler"])
    graal = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseJVMCICompiler", "--upgrade-module-path", jar("compiler")]
    target = jvm(jdk, "Busy", *graal, "--module-path", modules, *SEALED, arguments=[120])
    with Stream(target, "--pane", "compiles") as stream:
        assert stream.until("compiles", lambda row: row["compiler"] == "jvmci")["tier"] == 4


def test_memory_is_opened_only_to_read_and_only_for_an_open_target(jvm, configure):
    target = jvm(any_jdk(), "Idle")
    watching = mishaps(SHOW_MEMORY="1")
    assert re.findall("MEMORY.*", jittop("snapshot", target, env=watching).stderr) == ["MEMORY OPENED TO READ"]
    listing = jittop("list", env=watching)
    assert str(target.pid) in listing.stdout and "MEMORY OPENED" not in listing.stderr
    assert jittop("snapshot", target, "--no-memory", env=watching).stderr == ""
    configure("[general]\nNo-Memory = Yes\n")
    assert jittop("snapshot", target, env=watching).stderr == ""
    [row] = rows(target, "targets")
    assert (row["access"], row["memory"]) == ("attach", False) and "--no-memory" in row["note"]
    assert rows(target, "codecache") and rows(target, "methods")
    target.assert_unharmed()


@as_root
def test_under_yama_attach_answers_and_targets_says_what_would_open_memory(jvm, public, public_java):
    """This kernel may have no Yama, so its refusal is played."""
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    target = jvm(any_jdk(), "Idle", java=public_java, wrapper=nobody, cwd="/")
    (public / "ptrace_scope").write_text("1\n")
    environment = mishaps(YAMA_FILE=str(public / "ptrace_scope"))
    environment["LD_PRELOAD"] = shutil.copy(environment["LD_PRELOAD"], public)
    command = [*nobody, shutil.copy(JITTOP, public), "snapshot", str(target), "--pane", "targets,codecache"]
    shown = subprocess.run(command, capture_output=True, text=True, cwd="/", env=environment, check=True).stdout
    assert "ptrace_scope is 1; run jittop as root" in shown and "non-profiled nmethods" in shown


def test_a_layout_that_disagrees_is_not_used(jvm):
    """The JVM's own table is made to put a heap's segment size in the wrong place."""
    target = jvm(any_jdk(), "Idle")
    with open(f"/proc/{target.pid}/mem", "r+b", buffering=0) as memory:
        offset = table_entry(memory, target.pid, b"_log2_segment_size") + OFFSET_AFTER_NAME
        os.pwrite(memory.fileno(), (read_word(memory, offset) + 8).to_bytes(8, "little"), offset)
    found = target_of(target, "--pane", "targets,codecache")["panes"]
    [row] = found["targets"]["rows"]
    assert row["memory"] is False and "code heaps are not where jittop expects" in row["note"]
    assert found["codecache"]["state"] == "ok" and target.listens()


def read_word(memory, address):
    return int.from_bytes(os.pread(memory.fileno(), 8, address), "little")


def table_entry(memory, pid, name):
    """Where the JVM's table of fields points to that name."""
    mappings = [line.split() for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if "libjvm.so" in line]
    spans = [[int(end, 16) for end in words[0].split("-")] for words in mappings if words[1].startswith("r")]
    images = {start: os.pread(memory.fileno(), end - start, start) for start, end in spans}
    texts = [start + found.start() for start, image in images.items() for found in re.finditer(name + b"\0", image)]
    [entry] = [
        start + image.find(text.to_bytes(8, "little"))
        for text in texts
        for start, image in images.items()
        if text.to_bytes(8, "little") in image
    ]
    return entry


def test_where_the_kernel_gives_no_samples_the_profile_offers_a_recording(jvm):
    table = pane(jvm(any_jdk(), "Idle"), "profile", env=mishaps(NO_PERF="1"), status=None)
    assert table["state"] == "unavailable" and "--exact" in table["reason"] and "perf_event_open" in table["reason"]


def test_the_queue_is_asked_for_only_while_it_is_shown(jvm, terminal, tmp_path):
    log = tmp_path / "safepoints.log"
    target = jvm(any_jdk(), "DeoptStorm", f"-Xlog:safepoint:file={log}", arguments=[120])
    screen = terminal(80, 24).start(target).expect("deopt-storm")
    jittop("check", target, "--for", "1s", status=None)
    assert "PrintCompileQueue" not in log.read_text()
    screen.press("3").expect(r"queue \d")
    assert "PrintCompileQueue" in log.read_text()
    screen.quit()


@pytest.mark.slow
@on_jdks(8, 17, 25)
def test_no_name_is_garbled_while_classes_are_unloaded(jvm, jdk):
    """$SOAK_SECONDS=1800 makes it the long run."""
    seconds = int(os.environ.get("SOAK_SECONDS", "20"))
    target = jvm(jdk, "Unloader", arguments=[seconds + 60])
    names = set()
    end = time.monotonic() + seconds
    pace = {"interval": "1s", "seconds": seconds + 60}
    with (
        Stream(target, "--pane", "methods", "--sort", "id", "--top", "500", **pace) as newest,
        Stream(target, "--pane", "compiles,memstat,deopts,profile", *ALL_ROWS, **pace) as others,
    ):
        while time.monotonic() < end:
            tables = [*next(newest)["panes"].values(), *next(others)["panes"].values()]
            assert others.last["alerts"] == [] and {table["state"] for table in tables} == {"ok"}
            names |= {row["method"] for table in tables for row in table["rows"]}

    generated = {name for name in names if "Unloaded" in name or "work_" in name}
    print(f"{len(names)} names")
    assert len(generated) > 5 * seconds and target.alive()
    for name in generated:  # a class and its method bear one number, so the parts of two would show
        assert re.fullmatch(r"Unloaded_(\d{8})::(work_\1(\(J\)J)?|<init>(\(\)V)?|applyAsLong(\(J\)J)?)", name)
    for name in names - generated - {"(JVM or native code)", "(Java code that cannot be named)"}:
        assert re.fullmatch(r"(Unloader|(java|jdk|sun)\.)[\w.$/]*::[\w$<>]+(\([\w/$;\[]*\)[\w/$;\[]+)?", name)


@on_jdks(17, 25, quick=25)
@pytest.mark.parametrize("collector", ["G1", "Z"])
def test_a_pointer_into_the_java_heap_is_not_followed(jvm, jdk, collector):
    """The JVM is made to say that its command line lies elsewhere: first in its library, and then in its heap."""
    target = jvm(jdk, "Idle", f"-XX:+Use{collector}GC", "-XX:-UsePerfData", "-Xmx64m", "-Xlog:gc+heap+coops=debug")
    heap = re.search(r"Heap address: 0x(\w+)", target.output())
    maps = Path(f"/proc/{target.pid}/maps").read_text().splitlines()
    starts = [line.split("-")[0] for line in maps if "java_heap" in line]
    start = int(starts[0] if starts else heap[1], 16)
    with open(f"/proc/{target.pid}/mem", "r+b", buffering=0) as memory:
        entry = table_entry(memory, target.pid, b"_java_command")

        def name_with_command_at(address):
            os.pwrite(memory.fileno(), address.to_bytes(8, "little"), read_word(memory, entry + ADDRESS_AFTER_NAME))
            return rows(target, "targets", "--no-attach")[0]["name"]

        assert name_with_command_at(read_word(memory, entry)) == "_java_command"
        target.freeze()
        os.pwrite(memory.fileno(), b"SECRET\0", start)
        assert name_with_command_at(start) == "Idle"
    target.process.kill()


def test_a_scrape_has_the_queue(jvm, serve):
    server = serve(jvm(any_jdk(), "Idle"))
    wait_for(lambda: b"jittop_targets_rss" in server.request("/metrics").body, "the first sample")
    wait_for(lambda: b"jittop_targets_queue" in server.request("/metrics").body, "the queue")


def test_warmup_counts_compiles_with_no_counters(jvm):
    target = jvm(any_jdk(), "JavacLoop", "-XX:-UsePerfData", *SEALED, arguments=[60])
    with Stream(target, "--pane", "warmup") as stream:
        assert stream.until("warmup", lambda row: row["compiles"] > 100)["verdict"] == "warming"


@pytest.mark.slow
@on_jdks(11, 25)
def test_a_trace_beside_memory_counts_each_recompile_once(jvm, jdk):
    target = jvm(jdk, "TrapStorm", "-XX:+PrintCompilation", arguments=[120])
    with Stream(target, "--pane", "deopts", "--trace", interval="1s") as stream:
        stream.until("deopts", lambda row: row["method"] == "TrapStorm::victim" and row["count"] > 30)
        target.freeze()
        next(stream)
        read = row_of(next(stream)["panes"]["deopts"]["rows"], "TrapStorm::victim")
    logged = row_of(rows(target.log, "deopts"), "TrapStorm::victim")
    assert logged["count"] - 4 <= read["count"] <= logged["count"] + 1 and read["classes"] is None
