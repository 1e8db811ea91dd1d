"""Flight recordings of other writers, damaged ones, and what any tells of compile times and the code cache."""

import gzip
import json
import platform
import re
import subprocess
import zipfile

import pytest
from harness import MIB, document, jar, jittop, pane, refusal, rows, wait_for
from harness.java import Jvm, any_jdk, homes, on_jdks, tool
from harness.verdicts import findings_of, report
from workloads.recordings import JDK_FRAMES, PROFILER_FRAMES, SECOND, Recording

HOT = "Busy::large(J)J"


def jfr(*arguments):
    command = [tool(any_jdk(21), "jfr"), "-J-XX:TieredStopAtLevel=1", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def events_of(file, names):
    printed = json.loads(jfr("print", "--json", "--stack-depth", 1, "--events", names, file))
    return [event["values"] for event in printed["recording"]["events"]]


def hot_methods(file):
    """The names and counts of `jfr view hot-methods`."""
    lines = re.findall(r"^(\S.*?) +([\d,]+) +[\d.]+%$", jfr("view", "--width", 400, "hot-methods", file), re.M)
    return [(name, int(count.replace(",", ""))) for name, count in lines]


def as_jfr_spells(method):
    if native := re.fullmatch(r"(.*) \[(.*)]", method):
        return f"{native[2]}.{native[1]}"
    return method.split("(")[0].replace("::", ".")


def verdict_of(file):
    target = report(file)[1]
    return target["verdict"], target["summary"]


@pytest.fixture(scope="module")
def profiled(classes, tmp_path_factory):
    """Runs Busy under async-profiler with some options, and returns the recording."""
    directory = tmp_path_factory.mktemp("profiler")
    system = "linux-x64" if platform.machine() == "x86_64" else "linux-arm64"
    library = zipfile.ZipFile(jar("async-profiler")).extract(f"{system}/libasyncProfiler.so", directory)

    def run(options, *flags, release=None):
        file = tmp_path_factory.mktemp("profiled") / "app.jfr"
        agent = f"-agentpath:{library}=start,{options},file={file}"
        target = Jvm(release or any_jdk(), classes, file.with_name("out.log"), "Busy", agent, *flags, arguments=[1])
        assert target.process.wait(60) == 0
        return file

    return run


@on_jdks(8, 11, 17, 21, 25, quick=21)
def test_async_profiler_has_the_hot_methods_of_the_jfr_tool(jdk, profiled):
    file = profiled("event=itimer,interval=2ms,wall=20ms,alloc=256k", release=jdk)
    target = document("snapshot", file, "--pane", "profile,interpreter,allocations")["targets"][0]
    profile, interpreter, allocations = (target["panes"][name] for name in ["profile", "interpreter", "allocations"])
    name, count = hot_methods(file)[0]
    hottest = profile["rows"][0]
    assert (as_jfr_spells(hottest["method"]), hottest["self"]) == (name.split("(")[0], count)
    assert hottest["method"] == HOT and hottest["c1"] + hottest["c2"] + hottest["interpreted"] == pytest.approx(1, 0.01)
    packed = file.with_name("packed.jfr")
    packed.write_bytes(gzip.compress(file.read_bytes()))
    assert rows(packed, "profile")[0] == rows(file, "profile")[0] == hottest
    assert "from async-profiler" in profile["partial"] and "-XX" not in profile["partial"]
    names = [row["method"] for row in rows(file, "profile", "--top", "0")]
    assert "(unknown)" not in names and any(name.endswith(" [libjvm.so]") for name in names)
    assert interpreter["rows"][0]["method"] == "(compiled code)"
    assert allocations["rows"][0]["class"] == "long[]" and allocations["rows"][0]["method"].startswith("Busy::")
    assert target["runtime"] == "hotspot" and target["version"].startswith("1.8.0_" if jdk == 8 else str(jdk))


@pytest.mark.parametrize("options", ["event=wall", pytest.param("event=wall,nobatch", marks=pytest.mark.slow)])
def test_wall_clock_samples_count_waiting_threads_and_say_so(profiled, options):
    file = profiled(f"{options},interval=10ms", "-XX:TieredStopAtLevel=1")
    counts = {"STATE_RUNNABLE": 0, "STATE_SLEEPING": 0}
    for event in events_of(file, "profiler.WallClockSample,jdk.ExecutionSample"):
        counts[event["state"]] += event.get("samples", 1)
    table = pane(file, "profile", "--top", "0")
    assert sum(row["self"] for row in table["rows"]) == sum(counts.values())
    assert "wall-clock samples" in table["partial"] and table["rows"][0]["waiting"] > 0.5
    hot = next(row for row in table["rows"] if row["method"] == HOT)
    assert hot["c1"] > 0.5 > hot["waiting"]
    assert sum(row["samples"] for row in rows(file, "interpreter")) == counts["STATE_RUNNABLE"]
    assert sum(int(line.split()[-1]) for line in jittop("stacks", file).stdout.splitlines()) == sum(counts.values())


@pytest.mark.slow
def test_a_profile_of_the_compiler_at_work_is_not_clear(profiled):
    verdict, summary = verdict_of(profiled("event=itimer,interval=2ms", "-Xcomp", "-XX:-TieredCompilation"))
    assert verdict == "unknown" and "in the compiler's threads" in summary


@pytest.mark.slow
def test_a_profile_that_was_never_finished_says_so(profiled):
    file = profiled("event=itimer")
    whole = file.read_bytes()
    file.write_bytes(whole[:8] + (1 << 30).to_bytes(8, "big") + bytes(16) + whole[32 : len(whole) * 3 // 4])
    assert "cut off before its names" in refusal("snapshot", file)


def test_native_frames_keep_their_names(tmp_path):
    made = Recording(PROFILER_FRAMES)
    functions = {
        "/usr/lib/libz.so.1.2.13": ("", "/usr/lib/libz.so.1.2.13", "()L;"),
        "itable stub": ("", "itable stub", "()L;"),
        "Sorter::operator() [libsort.so.2]": ("libsort.so.2", "Sorter::operator()", "()L;"),
        "do_syscall_64 [kernel]": ("", "do_syscall_64", "(Lk;)L;"),
        "java.io.FileInputStream::read0()I": ("java/io/FileInputStream", "read0", "()I"),
    }
    for parts in functions.values():
        kind = "Interpreted" if parts[1] == "read0" else "Native"
        made.add("jdk.ExecutionSample", made.stack((made.method(*parts, 0x100), kind)), "STATE_DEFAULT", times=40)
    file = made.save(tmp_path / "a.jfr")
    assert {row["method"] for row in rows(file, "profile")} == set(functions)
    assert [row["method"] for row in rows(file, "interpreter")] == ["(JVM or native code)"]
    assert "Sorter::operator()_[libsort.so.2] 40" in jittop("stacks", file).stdout
    assert verdict_of(file)[0] == "clear"


def one_hot_method(made, kind, bci=0):
    stack = made.stack((made.method("shop/Cart", "total"), kind), bci=bci, truncated=True)
    return made.add("jdk.ExecutionSample", stack, "STATE_RUNNABLE", times=200)


@pytest.mark.parametrize(
    ("frame_types", "vm", "version", "runtime", "words", "interpreted"),
    [
        (["AOT compiled", "JIT compiled", "Native"], "Substrate VM", "21.0.2+13", "native-image", "native image", None),
        (["AOT compiled", "JIT compiled", "Native"], None, None, "native-image", "native image", None),
        (["INTERPRETED", "JIT", "JIT_INLINED"], "Eclipse OpenJ9 VM", "JRE 21 Linux amd64", "openj9", "OpenJ9", 1),
        (PROFILER_FRAMES[:-1], "OpenJDK 64-Bit Server VM", "21+35", "hotspot", "before 2.8", None),
    ],
)
def test_no_jit_is_blamed_on_frames_that_cannot_tell(tmp_path, frame_types, vm, version, runtime, words, interpreted):
    made = one_hot_method(Recording(frame_types), frame_types[0], bci=9000)
    if vm:
        made.add("jdk.JVMInformation", vm, version, "-Xmx1g")
    file = made.save(tmp_path / "a.jfr")
    target = report(file)[1]
    assert (target["runtime"], target["verdict"], findings_of(target)) == (runtime, "unknown", [])
    assert words in target["summary"] and (not vm or target["version"].startswith("21"))
    profile = pane(file, "profile")
    assert [(row["method"], row["self"], row["interpreted"]) for row in profile["rows"]] == [
        ("shop.Cart::total()V", 200, interpreted)
    ]
    assert "-XX" not in profile["partial"]


def test_samples_of_another_event_are_no_time(tmp_path):
    made = Recording(PROFILER_FRAMES).add("jdk.ActiveSetting", "event", "cache-misses")
    file = one_hot_method(made, "Interpreted").save(tmp_path / "a.jfr")
    assert "they count cache-misses" in pane(file, "profile")["partial"]
    assert verdict_of(file)[0] == "unknown"


def test_a_profile_in_deoptimisation_is_not_clear(tmp_path):
    made = one_hot_method(Recording(PROFILER_FRAMES), "JIT compiled")
    trap = made.method("libjvm.so", "Deoptimization::uncommon_trap", "()L;")
    made.add("jdk.ExecutionSample", made.stack((trap, "C++")), "STATE_DEFAULT", times=200)
    assert "50% of its running samples are in deoptimisation" in verdict_of(made.save(tmp_path / "a.jfr"))[1]


def test_datadog_has_events_of_its_own(tmp_path):
    made = Recording(PROFILER_FRAMES)
    stack = made.stack((made.method("shop/Cart", "total"), "JIT compiled"))
    made.add("datadog.MethodSample", stack, "PARKED", 30).add("datadog.MethodSample", stack, "RUNNABLE", 10)
    made.add("datadog.ObjectSample", stack, made.constant("Class", "[J"), 100, 2.5, times=2)
    file = made.save(tmp_path / "a.jfr")
    assert [(row["self"], row["waiting"]) for row in rows(file, "profile")] == [(40, 0.75)]
    assert [(row["class"], row["bytes"]) for row in rows(file, "allocations")] == [("long[]", 500)]
    made.add("datadog.ExecutionSample", stack, "RUNNABLE", 1, times=7).save(file)
    assert [(row["self"], row["waiting"]) for row in rows(file, "profile")] == [(7, None)]


def test_format_1_is_read_and_format_0_is_named(tmp_path):
    file = one_hot_method(Recording(JDK_FRAMES, major=1), "JIT compiled").save(tmp_path / "a.jfr")
    assert re.search(r"com.oracle.jdk.ExecutionSample +200", jfr("summary", file))
    assert [(row["method"], row["self"]) for row in rows(file, "profile")] == [("shop.Cart::total()V", 200)]
    file.write_bytes(b"FLR\0\0\0\0\x09" + bytes(20))
    assert "format 0.9, of Oracle's JDK 7 and 8" in refusal("snapshot", file)


def test_a_cut_file_says_so_and_gives_its_whole_chunks(tmp_path):
    file = one_hot_method(Recording(), "JIT compiled").save(tmp_path / "a.jfr")
    whole = file.read_bytes()
    for length in [5, 60, 100, len(whole) - 1]:
        file.write_bytes(whole[:length])
        message = refusal("snapshot", file)
        assert "cut off" in message and "JDK" not in message
        file.write_bytes(whole + whole[:length])
        table = pane(file, "profile")
        assert table["rows"][0]["self"] == 200 and "cut off" in table["partial"]
    assert verdict_of(file)[0] == "unknown"


def test_a_chunk_that_was_left_open_does_not_hide_the_next(tmp_path):
    file = one_hot_method(Recording(), "JIT compiled").save(tmp_path / "a.jfr")
    whole = file.read_bytes()
    file.write_bytes(whole[:64] + b"\7" + whole[65:] + whole)
    assert rows(file, "profile")[0]["self"] == 400


@pytest.mark.slow
@on_jdks(17, 25)
def test_samples_whose_names_were_cut_off_make_no_method(jdk, jvm, tmp_path):
    file = tmp_path / "app.jfr"
    jvm(jdk, "Busy", f"-XX:StartFlightRecording=settings=profile,filename={file}", arguments=[3]).process.wait(60)
    whole = file.read_bytes()
    for percent in range(5, 100, 2):
        file.write_bytes(whole[: len(whole) * percent // 100])
        shown = jittop("snapshot", file, "--pane", "profile", status=None).stdout
        assert "cut off" in shown and not re.search(r"^ *[1-9].*\(unknown\)", shown, re.M)
    assert HOT in shown


@pytest.mark.parametrize(("seconds", "verdict"), [(9, "clear"), (42, "unknown")])
def test_a_compile_that_took_too_long_allows_no_verdict(tmp_path, seconds, verdict):
    made = Recording()
    method = made.method("shop/Cart", "total")
    made.add("jdk.Compilation", SECOND, method, 1, 3, True).add(
        "jdk.Compilation", seconds * SECOND, method, 2, 4, False
    )
    file = made.save(tmp_path / "a.jfr")
    assert [(row["compile_time"], row["longest_compile"]) for row in rows(file, "methods")] == [(seconds + 1, seconds)]
    found, summary = verdict_of(file)
    assert found == verdict and ("shop.Cart::total took 42" in summary) == (verdict == "unknown")


def settings(directory):
    wanted = {
        "Compilation": ("threshold", "0 ms"),
        "CompilerStatistics": ("period", "1 s"),
        "JVMInformation": ("period", "beginChunk"),
        "CodeCacheStatistics": ("period", "everyChunk"),
        "CodeCacheConfiguration": ("period", "beginChunk"),
        "CodeCacheFull": ("stackTrace", "false"),
    }
    events = "".join(
        f'<event name="jdk.{name}"><setting name="enabled">true</setting>'
        f'<setting name="{key}">{value}</setting></event>'
        for name, (key, value) in wanted.items()
    )
    (directory / "jit.jfc").write_text(f'<configuration version="2.0">{events}</configuration>')
    return f"-XX:StartFlightRecording=settings={directory}/jit.jfc,filename={directory}/app.jfr"


@pytest.mark.slow
@on_jdks(8, 11, 17, 21, 25)
def test_a_healthy_recording_has_its_compile_times_and_a_quiet_cache(jdk, jvm, tmp_path):
    target = jvm(jdk, "Busy", settings(tmp_path), "-XX:+PrintCodeCache", arguments=[2])
    target.process.wait(60)
    file = tmp_path / "app.jfr"
    view = jfr("view", "--width", 400, "longest-compilations", file)
    figure, unit, name = re.search(r"^\d\d:\d\d:\d\d +([\d.]+) (m?s) (\S+?)\(", view, re.M).groups()
    methods = rows(file, "methods", "--sort", "longest_compile", "--top", "0")
    assert as_jfr_spells(methods[0]["method"]) == name
    assert methods[0]["longest_compile"] == pytest.approx(float(figure) / (1000 if unit == "ms" else 1), 0.01)
    total = sum(float(event["duration"].strip("PTS")) for event in events_of(file, "jdk.Compilation"))
    assert sum(row["compile_time"] for row in methods) == pytest.approx(total, 0.01)

    heaps = rows(file, "codecache")
    sizes = re.findall(r"CodeHeap .*: size=(\d+)Kb", target.output()) or re.findall(r"size=(\d+)Kb", target.output())
    assert sorted(row["size"] // 1024 for row in heaps) == sorted(map(int, sizes))
    assert {(row["compilation"], row["full_count"]) for row in heaps} == {("enabled", 0)}
    assert report(file)[0] == 0


@pytest.mark.slow
@on_jdks(8, 11, 17, 21, 25)
def test_a_recording_of_a_full_code_cache_is_an_alert(jdk, jvm, tmp_path):
    flags = ["-XX:ReservedCodeCacheSize=3m", "-XX:-UseCodeCacheFlushing"]
    tools = list(homes()[jdk].glob("**/tools.jar"))
    target = jvm(jdk, "JavacLoop", settings(tmp_path), *flags, arguments=[120], jars=tools)
    wait_for(lambda: "is full" in target.output(), "the cache to fill", 120)
    target.process.terminate()
    target.process.wait(60)
    status, reported = report(tmp_path / "app.jfr")
    assert status != 0 and reported["verdict"] == "at-fault"
    assert "compiler-stopped" in [row["rule"] for row in findings_of(reported)]
    [heap] = rows(tmp_path / "app.jfr", "codecache")
    assert heap["size"] == 3 * MIB and heap["full_count"] >= 1 and heap["max_used"] > 2 * MIB


@pytest.mark.parametrize(
    ("fills", "times_full", "free", "compiles", "state", "verdict"),
    [
        (False, 0, 60, 0, "enabled", "clear"),
        (False, 0, 2, 0, "enabled", "at-fault"),
        (True, 1, 20, 3, "stopped", "at-fault"),
        (True, 1, 20, 500, "restarted", "at-fault"),
        (False, 1, 2, 0, "stopped", "at-fault"),
        (False, 1, 60, 0, None, "unknown"),
        (False, 1, 60, 500, "enabled", "unknown"),
    ],
)
def test_whether_the_compiler_has_stopped_is_inferred(tmp_path, fills, times_full, free, compiles, state, verdict):
    made = Recording()
    made.add("jdk.CodeCacheStatistics", "CodeCache", 0, 100 * MIB, free * MIB, 0 if fills else times_full)
    made.add("jdk.CodeCacheStatistics", "CodeCache", 0, 100 * MIB, free * MIB, times_full, at=60)
    for second, count in [(11, 0), (12, compiles), (40, compiles), (60, compiles)]:
        made.add("jdk.CompilerStatistics", 1000 + count, at=second)
    if fills:
        made.add("jdk.CodeCacheFull", "Unused", 0, 100 * MIB, 4096, 1, at=10)
    file = made.save(tmp_path / "a.jfr")
    [heap] = rows(file, "codecache")
    assert (heap["heap"], heap["used"], heap["compilation"]) == ("code cache", (100 - free) * MIB, state)
    assert verdict_of(file)[0] == verdict


def test_joined_chunks_keep_their_own_types_and_names(tmp_path):
    def chunk(name, *first_events):
        made = Recording()
        for event in first_events:  # which shifts the ids of the types that follow
            made.add(event, 1)
        stack = made.stack((made.method("a/B", name), "Interpreted"))
        made.add("jdk.ExecutionSample", stack, "STATE_RUNNABLE", times=2)
        made.add("jdk.CompilerStatistics", 1, times=20_000)
        made.add("jdk.ExecutionSample", stack, "STATE_RUNNABLE")
        return made.save(tmp_path / "chunk.jfr").read_bytes()

    file = tmp_path / "joined.jfr"
    file.write_bytes(chunk("one") + chunk("two") + chunk("three", "jdk.CompilerStatistics") + chunk("one"))
    counts = {row["method"]: row["self"] for row in rows(file, "profile")}
    assert counts == {"a.B::one()V": 6, "a.B::two()V": 3, "a.B::three()V": 3}


def test_integers_of_every_length_are_passed_over_in_a_stack(tmp_path):
    made = Recording()
    for length, bci in enumerate([*(1 << 7 * i for i in range(9)), b"\xff" * 9]):
        frames = [(made.method("a/B", f"m{length}"), "Interpreted")] * (5 + length)
        made.add("jdk.ExecutionSample", made.stack(*frames, bci=bci), "STATE_RUNNABLE")
    folded = jittop("stacks", made.save(tmp_path / "a.jfr")).stdout.splitlines()
    assert sorted(line.count(";") + 1 for line in folded) == list(range(5, 15))
