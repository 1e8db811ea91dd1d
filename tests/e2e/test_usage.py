"""The threads and memory panes on real JVMs: where the CPU goes, and where the RSS is."""

import re
from pathlib import Path

import pytest
from harness import MIB, Stream, as_root, document, jar, pane, rows
from harness.java import any_jdk, on_jdks
from harness.web import free_port

CLOSED = ["--no-memory", "--no-attach"]
TRACKED = "-XX:NativeMemoryTracking=summary"
AREAS = {"heap", "compiler", "code", "metaspace", "stacks", "other"}
USUAL_APPLICATION_THREADS = {"java", "main", "Finalizer", "Common-Cleaner"}
COLLECTORS = [
    (21, "Serial"),
    *(
        pytest.param(release, name, marks=pytest.mark.slow)
        for release, names in {
            8: ["Serial", "Parallel", "G1", "ConcMarkSweep"],
            11: ["ConcMarkSweep"],
            17: ["Z", "Shenandoah"],
            25: ["Parallel", "G1", "Z", "Shenandoah"],
        }.items()
        for name in names
    ),
]


def cpu_of(threads, **wanted):
    return sum(row["cpu"] or 0 for row in threads if wanted.items() <= row.items())


def until(stream, name, condition):
    """The rows of the first sample that meets the condition."""
    return next(found for sample in stream if condition(found := sample["panes"][name]["rows"]))


def by_area(found):
    return {row["area"]: row for row in found}


def total(found):
    return sum(row["rss"] or 0 for row in found)


def kernel_rss(target):
    return int(re.search(r"^Rss:\s+(\d+)", Path(f"/proc/{target.pid}/smaps_rollup").read_text(), re.M)[1]) * 1024


@on_jdks(8, 17, 21, 25, quick=17)
def test_a_spinning_thread_is_named_with_the_id_of_a_thread_dump(jvm, jdk):
    target = jvm(jdk, "Spinner")
    with Stream(target, "--pane", "threads", *CLOSED) as stream:
        threads = until(stream, "threads", lambda found: cpu_of(found, name="report-7") > 0.8 * cpu_of(found) > 0)
    assert not target.listens()
    named = {row["name"]: row for row in threads}
    kinds = [named[name]["kind"] for name in ["report-7", "main", "C2 CompilerThre", "VM Thread"]]
    assert kinds == ["application", "application", "compiler", "vm"]
    dump = target.jcmd("Thread.print")
    for name in ["report-7", "main"]:
        assert re.search(rf'^"{name}" .* nid={named[name]["nid"]} ', dump, re.M)


@as_root
@pytest.mark.slow
def test_in_a_container_a_threads_nid_is_its_id_there(jvm):
    wrapper = jvm(any_jdk(21), "Spinner", wrapper=["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"])
    pid = Path(f"/proc/{wrapper.pid}/task/{wrapper.pid}/children").read_text().split()[0]
    (spinner,) = [row for row in rows(pid, "threads", *CLOSED) if row["name"] == "report-7"]
    ids = re.search(r"NSpid:(.*)", Path(f"/proc/{pid}/task/{spinner['id']}/status").read_text())[1].split()
    assert spinner["nid"] == ids[-1] != str(spinner["id"])
    wrapper.process.kill()


@pytest.mark.parametrize(("jdk", "collector"), COLLECTORS)
def test_a_thrashing_collector_takes_the_cpu_and_fills_the_heap(jvm, jdk, collector):
    target = jvm(jdk, "GcThrash", "-Xmx64m", f"-XX:+Use{collector}GC")
    with Stream(target, "--pane", "threads", *CLOSED) as stream:
        threads = until(
            stream,
            "threads",
            lambda found: (found[0]["seconds"] or 0) >= 1 and cpu_of(found, kind="gc") > 0.6 * cpu_of(found),
        )
    assert {row["name"] for row in threads if row["kind"] == "application"} <= USUAL_APPLICATION_THREADS
    for options in [[], CLOSED]:
        heap = by_area(rows(target, "memory", *options))["heap"]
        assert 45 * MIB < heap["rss"] <= 66 * MIB
        assert re.fullmatch(r"\d+M used of at most 64M", heap["note"])
    assert target.alive() and "OutOfMemoryError" not in target.output()
    target.process.kill()  # it is too busy to end by itself


def test_the_cpu_of_brief_threads_is_kept_and_given_no_kind(jvm):
    target = jvm(any_jdk(), "ThreadChurn")
    with Stream(target, "--pane", "threads", interval="250ms") as stream:
        threads = until(stream, "threads", lambda found: cpu_of(found, kind=None) > 0.5 * cpu_of(found) > 0)
    (rest,) = [row for row in threads if row["kind"] is None]
    assert rest["name"].startswith("(") and rest["id"] is None


@pytest.mark.slow
def test_a_thread_that_wakes_among_thousands_is_found(jvm):
    target = jvm(any_jdk(), "LateSpinner", arguments=[3000])
    with Stream(target, "--pane", "threads", interval="500ms") as stream:
        next(stream)
        target.send()
        threads = until(stream, "threads", lambda found: cpu_of(found, name="late-riser") > 0.8 * cpu_of(found) > 0)
    assert len(threads) <= 71
    stacks = by_area(rows(target, "memory"))["stacks"]["rss"]
    assert stacks > 3000 * 8192
    assert by_area(rows(target, "memory", *CLOSED))["stacks"]["rss"] == pytest.approx(stacks, rel=0.1)


@on_jdks(8, 11, 17, 21, 25, quick=25)
def test_the_areas_add_up_and_are_the_same_with_the_memory_closed(jvm, jdk):
    target = jvm(jdk, "Idle", "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch")
    closed = by_area(rows(target, "memory", *CLOSED))
    found = rows(target, "memory", "--no-attach")
    assert total(found) == pytest.approx(kernel_rss(target), abs=2 * MIB)
    areas = by_area(found)
    assert areas.keys() == AREAS
    assert areas["heap"]["rss"] == pytest.approx(128 * MIB, abs=3 * MIB) and not areas["heap"]["estimated"]
    for name in ["heap", "code", "stacks"]:
        assert 0 < areas[name]["rss"] == pytest.approx(closed[name]["rss"], abs=MIB)
    assert 0 < areas["metaspace"]["rss"] < 20 * MIB and areas["metaspace"]["estimated"]
    assert all(row["committed"] is None for row in found)


def test_what_cannot_be_told_is_null_and_inside_other(jvm):
    target = jvm(any_jdk(), "Idle", "-XX:-UsePerfData")
    panes = document("snapshot", target, "--pane", "memory,threads", *CLOSED)["targets"][0]["panes"]
    areas = by_area(panes["memory"]["rows"])
    assert [areas[name]["rss"] for name in ["heap", "metaspace", "compiler"]] == [None] * 3
    assert "the heap is inside other" in panes["memory"]["partial"]
    assert total(areas.values()) == pytest.approx(kernel_rss(target), abs=2 * MIB)
    assert "count as vm" in panes["threads"]["partial"]


@on_jdks(8, 21, 25, quick=21)
def test_leaked_direct_buffers_grow_in_other_and_tracking_names_them(jvm, jdk):
    target = jvm(jdk, "DirectLeak", "-Xmx1g", TRACKED, arguments=[200])
    with Stream(target, "--pane", "memory") as stream:
        first = by_area(stream.last["panes"]["memory"]["rows"])["other"]["rss"]
        enough = min(first + 30 * MIB, 200 * MIB)
        areas = by_area(until(stream, "memory", lambda found: by_area(found)["other"]["rss"] >= enough))
    assert (areas["other"]["change"] or 0) == areas["other"]["rss"] - first
    assert areas["heap"]["rss"] < 16 * MIB and areas["compiler"]["rss"] < 16 * MIB

    other = by_area(rows(target, "memory", "--detail"))["other"]
    category = "Internal" if jdk == 8 else "Other"
    committed = {row["category"]: row["committed"] for row in other["detail"]["categories"]["rows"]}
    assert committed[category] >= 20 * MIB and other["committed"] == sum(committed.values())


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], CLOSED], ids=["open", "closed"])
def test_a_growing_heap_never_shows_as_other(jvm, options):
    target = jvm(any_jdk(), "HeapLeak", "-Xmx512m", "-XX:+UseSerialGC")
    with Stream(target, "--pane", "memory", *options) as stream:
        target.send()
        for sample in stream:
            areas = by_area(sample["panes"]["memory"]["rows"])
            assert areas["other"]["change"] < 16 * MIB
            if areas["heap"]["change"] > 150 * MIB:
                break


@pytest.mark.slow
def test_a_large_compile_is_the_compilers_and_not_other(jvm):
    target = jvm(any_jdk(), "Hog")
    with Stream(target, "--pane", "memory") as stream:
        target.send()
        areas = by_area(until(stream, "memory", lambda found: by_area(found)["compiler"]["rss"] > 120 * MIB))
    assert areas["compiler"]["estimated"] and areas["other"]["change"] < 0.3 * areas["compiler"]["rss"]


@pytest.mark.slow
@on_jdks(8)
def test_compiles_that_follow_one_another_on_several_threads_add_up(jvm, jdk):
    target = jvm(jdk, "Litter", "-XX:CICompilerCount=8")
    with Stream(target, "--pane", "memory", interval="8s") as stream:
        target.send()
        areas = by_area(until(stream, "memory", lambda found: total(found) > 220 * MIB))
    assert areas["compiler"]["change"] > areas["other"]["change"]


@pytest.mark.slow
def test_over_jolokia_both_panes_say_what_they_need(jvm):
    port = free_port()
    agent = f"-javaagent:{jar('jolokia-agent-jvm')}=host=127.0.0.1,port={port},discoveryEnabled=false"
    jvm(any_jdk(17), "Idle", agent).wait_to_print("started with URL")
    for name in ["threads", "memory"]:
        table = pane(f"http://127.0.0.1:{port}/jolokia", name)
        assert table["state"] == "unavailable" and "jittop serve" in table["reason"]


@pytest.mark.slow
def test_the_console_sums_the_cpu_by_kind_and_gives_the_nid(jvm, terminal):
    screen = terminal().start(jvm(any_jdk(), "Spinner")).expect("Spinner")
    screen.press("T").expect(r"CPU over \S+ +application \S+% +compiler \S+% +gc \S+% +vm").expect("nid=")
    screen.expect(r"application .*report-7").press("R").expect("metaspace").expect("direct buffers, malloc").quit()
