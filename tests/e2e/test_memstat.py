"""memstat, compiles and codecache against real JVMs."""

import re
from pathlib import Path

import pytest
from harness import MIB, Stream, as_root, document, pane, rows, wait_for
from harness.java import ARMED, on_jdks


def own_table(text):
    """The JVM's table as {(method, compiler): [rows]}, read by its headings."""
    lines = [line.split() for line in text.splitlines()]
    headings = next(words for words in lines if words[-2:] == ["thread", "method"])
    table = {}
    for row in (dict(zip(headings, words, strict=False)) for words in lines if words and "::" in words[-1]):
        name, signature = row["method"].split("(", 1)
        method = name.replace("/", ".").replace("+0x", "/0x") + signature[:-1]
        table.setdefault((method, row.get("ctyp") or row["type"]), []).append(row)
    return table


@on_jdks(22, 23, 24, 25, newer=True)
def test_figures_equal_the_jvms_own(jvm, jdk):
    target = jvm(jdk, "JavacLoop", *ARMED, arguments=["1"])
    target.wait_to_print("IDLE")

    def both_while_idle():
        before = own_table(target.jcmd("Compiler.memory"))
        ours = pane(target, "memstat", "--detail")
        return before == own_table(target.jcmd("Compiler.memory")) and not rows(target, "compiles") and (before, ours)

    theirs, ours = wait_for(both_while_idle, "the compiler to rest")
    exact = {(row["method"], row["compiler"]): row for row in ours["rows"] if not row["estimated"]}
    assert exact.keys() == theirs.keys() and len(exact) > 30
    for key, row in exact.items():
        largest = max(theirs[key], key=lambda compile_: int(compile_["total"]))
        latest = max(theirs[key], key=lambda compile_: float(compile_["time"]))
        assert (row["peak"], row["last"], row["result"]) == (
            int(largest["total"]),
            int(latest["total"]),
            latest["result"],
        )
        assert row["nodes"] == (None if largest["#nodes"] in "-0" else int(largest["#nodes"]))
        assert row["count"] == int(largest.get("#rc", len(theirs[key])))
        arenas = {arena["arena"]: arena["bytes"] for arena in row["detail"]["arenas"]["rows"]}
        assert arenas.get("resource", 0) == int(largest.get("ra") or largest["RA"])
        assert sum(arenas.values()) == row["peak"]
        if jdk >= 25 and row["compiler"] == "c2":
            assert sum(phase["bytes"] for phase in row["detail"]["phases"]["rows"]) == row["peak"]
    assert ("64 largest" in ours.get("partial", "")) == (jdk >= 25)


@on_jdks(8, 11, 17, 21, 25, quick=21)
@pytest.mark.usefixtures("route")
def test_a_running_compile_is_named_with_its_growth_and_no_flag(jvm, jdk):
    wanted = (150 if jdk >= 21 else 50 if jdk >= 11 else 20) * MIB
    target = jvm(jdk, "Hog")
    with Stream(target, "--pane", "compiles,memstat") as stream:
        target.send()
        row = stream.until("compiles", lambda row: row["compiler"] != "c1" and (row["growth"] or 0) >= wanted)
        assert (row["method"], row["compiler"], row["state"]) == ("Hog::hog", "c2", "running")
        assert row["age"] > 0 and row["growth"] < target.peak_rss()
        # Before 17, C1 can take more for this method than C2 has so far.
        top = next(row for row in stream.last["panes"]["memstat"]["rows"] if jdk >= 17 or row["compiler"] == "c2")
        assert (top["method"], top["estimated"], top["result"], top["peak"]) == (
            "Hog::hog",
            True,
            "running",
            row["growth"],
        )
        assert "estimated" in stream.last["panes"]["memstat"]["partial"]
        assert (jdk < 21) or stream.last["alerts"][0]["rule"] == "compile-memory"


@on_jdks(11, 21, 25, quick=25)
@pytest.mark.usefixtures("route")
def test_growth_goes_to_the_right_one_of_several_c2_threads(jvm, jdk):
    target = jvm(jdk, "Hogs", "-XX:CICompilerCount=6", "-XX:-UseDynamicNumberOfCompilerThreads")
    with Stream(target, "--pane", "compiles") as stream:
        target.send()
        for sample in stream:
            running = {
                row["method"]: row
                for row in sample["panes"]["compiles"]["rows"]
                if row["growth"] and row["compiler"] == "c2"
            }
            if {"Hog::hog", "Piglet::small"} <= running.keys():
                break
        dump = target.jcmd("Thread.print")
    threads = {
        method: int(nid, 0) for nid, method in re.findall(r"nid=(\w+).*\n.*\n?\s+Compiling:.* 4 +(\S+::\S+)", dump)
    }
    assert running["Hog::hog"]["thread"] == threads["Hog::hog"] != running["Piglet::small"]["thread"]


@on_jdks(21)
@pytest.mark.usefixtures("route")
@pytest.mark.slow
def test_threads_that_come_and_go_are_joined_as_the_jvm_names_them(jvm, jdk):
    target = jvm(jdk, "JavacLoop", "-XX:CICompilerCount=12", arguments=["60"])

    def agreed():
        ours = {row["id"]: row["thread"] for row in rows(target, "compiles") if row["thread"]}
        dump = target.jcmd("Thread.print")
        theirs = {int(id_): int(nid, 0) for nid, id_ in re.findall(r"nid=(\w+).*\n.*\n\s+Compiling: *(\d+)", dump)}
        assert all(ours[id_] == theirs[id_] for id_ in ours.keys() & theirs.keys())
        seen.update(ours[id_] for id_ in ours.keys() & theirs.keys())
        return len(seen) >= 2

    seen = set()
    wait_for(agreed, "two threads to be compared")


@on_jdks(22, 24)
def test_a_peak_outlives_the_jvms_own_row(jvm, jdk):
    target = jvm(jdk, "Hog", *ARMED, "-XX:+PrintCompilation")
    with Stream(target, "--pane", "memstat") as stream:
        target.run_hog()
        stream.until(
            "memstat", lambda row: row["method"] == "Hog::hog([J)J" and row["compiler"] == "c1" and row["count"] > 1
        )
        top = stream.last["panes"]["memstat"]["rows"][0]
    assert top["method"].startswith("Hog::hog") and top["compiler"] == "c2" and top["peak"] > 60 * MIB


@on_jdks(11, 17, 21, 25, newer=True)
@pytest.mark.parametrize("flag", ["-XX:+SegmentedCodeCache", "-XX:-SegmentedCodeCache"])
@pytest.mark.usefixtures("route")
def test_code_heaps_equal_the_jvms_own(jvm, jdk, flag):
    target = jvm(jdk, "Idle", flag)
    ours = rows(target, "codecache")
    text = target.jcmd("Compiler.codecache")
    theirs = re.findall(r"CodeHeap '(.*)': size=(\d+)Kb", text) or [("code cache", re.search(r"size=(\d+)", text)[1])]
    assert {row["heap"]: row["size"] for row in ours} == {name: int(size) * 1024 for name, size in theirs}
    assert all(0 < row["used"] < row["size"] or "profiled" in row["heap"] for row in ours)
    assert {row["compilation"] for row in ours} == {"enabled"}


@on_jdks(17)
@pytest.mark.usefixtures("route")
def test_a_full_code_cache_shows_that_the_compiler_stopped(jvm, jdk):
    target = jvm(jdk, "JavacLoop", "-XX:ReservedCodeCacheSize=3m", "-XX:-UseCodeCacheFlushing", arguments=["60"])
    target.wait_to_print("Compiler has been disabled")
    found = document("snapshot", target, "--pane", "codecache")["targets"][0]
    assert found["panes"]["codecache"]["rows"][0]["compilation"] == "stopped"
    assert "compiler-stopped" in {alert["rule"] for alert in found["alerts"]}


@as_root
@on_jdks(25)
@pytest.mark.usefixtures("route")
def test_under_huge_pages_the_heaps_growth_is_not_the_compiles(jvm, jdk, tmp_path):
    """The JVM asks for huge pages by itself, and jittop is shown a kernel that always gives them."""
    mode = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    if not mode.exists() or "[never]" in mode.read_text():
        pytest.skip("this kernel has no transparent huge pages")
    flags = ["-XX:+UseTransparentHugePages", "-XX:+UseSerialGC", "-Xms3g", "-Xmn2g", *ARMED]
    target = jvm(jdk, "HeapGrower", *flags)
    (tmp_path / "mode").write_text("[always] madvise never\n")
    always = ["unshare", "--mount", "sh", "-c", f'mount --bind {tmp_path}/mode {mode} && exec "$@"', "sh"]
    its_compile = ["--filter", "compiler=c2 Piglet::small"]
    growths = []
    with Stream(target, "--pane", "compiles", *its_compile, interval="50ms", wrapper=always) as stream:
        target.send()
        for sample in stream:
            running = sample["panes"]["compiles"]["rows"]
            growths += [row["growth"] or 0 for row in running]
            if running:
                (tmp_path / "grow").touch()
            elif growths:
                break
    [exact] = rows(target, "memstat", *its_compile)
    assert not exact["estimated"] and 0 < max(growths) < exact["peak"] + 8 * MIB
