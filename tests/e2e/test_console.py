"""The console in a real terminal."""

import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import FIXTURES, JITTOP, rows, wait_for
from harness.java import ARMED, COMPILED_MAIN, any_jdk, homes, on_jdks

TABLE = FIXTURES / "hotspot" / "memory-25.txt"
MEMSTAT = ["--pane", "memstat"]
WATCHED = "-XX:+PrintCompilation"


def in_force(target):
    return [(row["pattern"], row["kind"], row["value"]) for row in rows(target, "ceilings")]


@on_jdks(21, 25, quick=21)
def test_a_typed_ceiling_at_least_halves_hogs_peak_rss(jvm, terminal, jdk):
    flags = [WATCHED, *(ARMED if jdk >= 22 else [])]
    free, capped = jvm(jdk, "Hog", *flags), jvm(jdk, "Hog", *flags)
    free.run_hog()
    screen = terminal().start(capped, *MEMSTAT).expect("PEAK|No compile")
    screen.press("c").type("20M Hog::hog" if jdk >= 22 else "15000n Hog::hog").press("Enter")
    screen.expect("y confirms").expect("running or queued now goes on").press("y").expect("Done: set a")
    capped.run_hog()
    assert capped.peak_rss() <= free.peak_rss() / 2
    screen.press("0").expect(r"c2 +1 +jittop .*Hog::hog").quit().expect("1 ceiling stays in force")


@on_jdks(25)
def test_suggest_raise_lower_exclude_remove_and_undo(jvm, terminal, jdk):
    target = jvm(jdk, "Idle", *ARMED, *COMPILED_MAIN)
    screen = (
        terminal().start(target, *MEMSTAT).expect("PEAK").type("/Idle::main").press("Enter").expect("^> .*Idle::main")
    )
    method = "Idle::main([Ljava/lang/String;)V"

    def confirm(*keys):
        screen.press(*keys).expect("y confirms").press("y").expect("Done")
        return in_force(target)

    screen.press("c").expect("Enter takes 16M").press("Enter").expect("y confirms").press("n").expect(
        "Nothing was changed"
    )
    assert in_force(target) == []
    screen.press("c").type("20").press("Enter").expect("Write 20M for memory").press("C-u")
    assert confirm("Enter") == [(method, "memory", 16 << 20)]
    screen.press("0").expect("16M")
    assert confirm("+") == [(method, "memory", 24 << 20)]
    screen.expect("memory +24M")
    assert confirm("-") == [(method, "memory", 16 << 20)]
    assert confirm("u") == [(method, "memory", 24 << 20)]
    assert len(confirm("x")) == 2
    assert len(confirm("d")) == 1
    assert [len(confirm("u")) for _ in range(4)] == [2, 1, 1, 0]
    screen.press("u").expect("Nothing to undo").quit()
    assert "stays in force" not in screen.screen()


@on_jdks(25)
def test_a_memory_ceiling_on_an_unarmed_jvm_turns_into_an_offer(jvm, terminal, jdk):
    target = jvm(jdk, "Idle")
    screen = terminal().start(target, *MEMSTAT).expect("launch with -XX:CompileCommand=MemStat")
    screen.press("c").expect("Enter takes 15000n").expect(r"^Nodes \(15000n\)").type("20M").press("Enter", "y")
    screen.expect("would crash it").expect(f"jittop guard {target.pid} --compile-memory 20M")
    screen.press("Enter").expect("node ceiling of 15000 on every method")
    assert in_force(target) == [], "a y typed ahead must not confirm something else"
    screen.press("y").expect("Done").quit()
    assert in_force(target) == [("*::*", "nodes", 15000)]
    target.assert_unharmed()


def test_the_list_attaches_only_to_what_is_opened_and_keeps_a_dead_targets_data(jvm, terminal):
    target = jvm(any_jdk(), "Idle")
    screen = (
        terminal().start("--readonly").type(f"/pid={target.pid}").press("Enter").expect(rf"^> +{target.pid} .*Idle")
    )
    screen.press("C").expect("Not attached yet")
    assert not target.listens()
    screen.press("Enter").expect("non-nmethods").press("0", "c").expect("--readonly forbids")
    target.freeze()
    screen.expect("the JVM is stopped").press("C").expect("non-nmethods")
    target.process.kill()
    screen.expect("GONE").expect("has ended").expect("non-nmethods")
    since = re.search(r"GONE since (\S+)", screen.screen())[1]
    screen.expect_no(rf"every \S+ +{since}").expect(f"GONE since {since}").quit()
    os.unlink(f"/tmp/.java_pid{target.pid}")


def test_keys_answer_while_the_target_hangs(jvm, terminal):
    target = jvm(any_jdk(17), "FalseListener", arguments=["hang"])
    screen = terminal().start(target, "--timeout", "10m").expect("Waiting for the target")
    screen.press("?").expect("What to do first").quit()


def test_sort_filter_detail_split_and_pause(terminal):
    screen = terminal().start(TABLE, *MEMSTAT).expect(r"^> +274M █+ .*Hog::hog")
    screen.press("j", "j").expect(r"^> .*Hog::main").press("I").expect("PEAK▲").expect(r"^> .*Hog::main")
    screen.press(">").expect("LAST▼").type("/hog c2 peak>1M").expect("1 of 1[0-9] rows").type(" nodes>x").expect(
        "not a count"
    )
    screen.press("C-w", "Enter", "Enter").expect("The peak by arena").expect(r"146M █+ +resource")
    screen.escape("The peak by arena").escape("filter hog")
    screen.press("|", "o", "3").expect("── compiles").expect("needs a running JVM")
    screen.press("o", "|").expect_no("── compiles")
    screen.press("c").expect("only a running target").press("Z").expect("PAUSED").press("Z").expect_no("PAUSED").quit()
    assert screen.is_restored()


def test_a_threshold_marks_rows_raises_an_alert_and_is_kept(terminal, configure):
    config = configure("[alerts]\ncompile-memory = off\n")
    screen = terminal().start(TABLE, *MEMSTAT).expect("PEAK").press("t").type("24M").press("Enter")
    screen.expect(r"^ ! +29M").expect("threshold:memstat.peak: peak of Hog::hog")
    screen.press("+").expect("peak>32M").expect_no(r"^ ! +29M").expect(r"^>! +274M").press("-", "-").expect("peak>16M")
    screen.press("u").expect("peak>24M").quit().start(TABLE, *MEMSTAT).expect(r"^ ! +29M").quit()
    assert config.read_text() == "[alerts]\ncompile-memory = off\n"


def test_the_mouse(terminal):
    screen = terminal().start(TABLE, *MEMSTAT).expect("PEAK")
    screen.click(*screen.find("Hog::main")).expect(r"^> .*Hog::main")
    screen.click(10, 10, button=64).expect(r"^> +274M")
    screen.click(*screen.find("NODES")).expect("NODES▼")
    screen.click(*screen.find("targets")).expect(r"\[1 targets\]").click(*screen.find("quit")).expect("EXIT=0")


def test_rebound_keys_show_in_the_footer_and_the_help(terminal, configure):
    configure("[keys]\nquit = Ctrl-X, F9\nhelp = h\n")
    screen = terminal(110, 31).start(TABLE, *MEMSTAT).expect("h help  Ctrl-X quit").press("q", "h")
    screen.expect("What to do first").press("End").expect(r"help = h\b").expect("quit = Ctrl-X F9")
    screen.press("F9").expect("EXIT=0")


def test_no_color_and_ascii(terminal):
    screen = terminal().start(TABLE, *MEMSTAT).expect("274M █")
    assert re.search(r"\033\[3[1-6]m", screen.screen("-e"))
    screen.quit().start(TABLE, *MEMSTAT, environment="NO_COLOR=1 LC_ALL=C").expect("274M ###")
    assert screen.screen().isascii() and not re.search(r"\033\[(\d+;)*[34][0-7]m", screen.screen("-e"))


def test_wide_and_hostile_names_keep_their_columns(terminal, tmp_path):
    names = [
        "com/acme/Größe::计算",
        "a/B::\033]2;owned\007x",
        "com/acme/shop/pricing/rules/engine/Evaluator::applyAllTheRules",
    ]
    (tmp_path / "log").write_text("".join(f"c2 Arena usage {name}(()V): 5000 [na 1 ra 2]\n" for name in names))
    screen = (
        terminal(80, 24)
        .start(tmp_path / "log", *MEMSTAT)
        .expect("Größe::计算")
        .expect(r"B::.\]2;owned.x")
        .expect(r"uator::applyAllTheRules$")
    )
    assert "owned" not in screen.tmux("display", "-p", "#{pane_title}")


def test_any_size(terminal):
    screen = terminal().start(TABLE, *MEMSTAT).expect("PEAK")
    for width, height in [(1, 1), (2, 50), (200, 1), (20, 5), (250, 70)]:
        screen.resize(width, height)
        screen.press("|", "Enter", "?", "?", "t", "C-u", "Enter", "|")
    screen.resize(30, 3)
    screen.press("2").expect("274M +Hog")
    screen.resize(80, 24)
    screen.expect(r"\A jittop.*\n(.*\n){22}.*q quit").quit()


def test_ctrl_z_and_fg(terminal):
    screen = terminal().start(TABLE, *MEMSTAT).expect("PEAK").press("C-z").expect("Stopped")
    assert screen.is_restored()
    screen.shell("fg")
    screen.expect("PEAK").press("j").expect(r"^> +29M").press("q").expect_no("PEAK")
    assert screen.is_restored()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGABRT])
def test_the_terminal_is_restored_after_a_signal(terminal, number):
    screen = terminal()
    screen.shell("ulimit -c 0; before=$(stty -g)")
    os.kill(screen.start(TABLE, *MEMSTAT).expect("PEAK").program(), number)
    screen.expect(r"EXIT=\d").shell('[ "$before" = "$(stty -g)" ] && echo MODES=same')
    assert screen.expect("^MODES=same").is_restored()


def test_it_exits_when_its_terminal_goes_away_without_a_sighup():
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    console = subprocess.Popen(
        [JITTOP, TABLE], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True, env=environment
    )
    os.close(theirs)
    os.read(ours, 100)
    os.close(ours)
    try:
        assert console.wait(20) == 0
    finally:
        console.kill()


def test_a_log_on_a_pipe_leaves_the_keys_working(terminal):
    screen = terminal()
    screen.shell(f"(cat {TABLE}; exec sleep 60) | {JITTOP} -")
    screen.expect("standard input").expect("274M").press("2", "j").expect(r"^> +29M").press("q").expect_no("PEAK")


@on_jdks(11, 17, 21, 25, quick=25)
def test_the_demo_from_stop_to_ceiling(terminal, jdk, request):
    if jdk not in homes():
        pytest.skip(f"JDK {jdk} is not installed")
    screen = terminal(80, 24).start("demo", "--timeout", "60s", environment=f"JITTOP_JAVA_HOME={homes()[jdk]}")
    screen.expect("To cap it, press" if jdk == 11 else "To stop it", timeout=90).expect(r"^>! Hog::hog")
    pid = re.search(r"jittop +(\d+)", screen.screen())[1]
    assert b"\0-" not in Path(f"/proc/{pid}/cmdline").read_bytes()
    if jdk != 11:
        screen.press("X").expect("can crash the JVM").expect("y confirms").press("y")
        screen.expect("Done: stopped the compile of Hog::hog", timeout=90)
        screen.press("u").expect("cannot be undone").press("Home").expect("To cap it, press")
    screen.press("c", "Enter", "y").expect("Done: set a").press("0")
    if request.config.getoption("--full"):  # the next round is some seconds away
        screen.expect(r"c2 +[1-9] +jittop", timeout=120)
    screen.quit()
    wait_for(lambda: not Path(f"/proc/{pid}").exists(), "the demo's JVM to end")
    assert not Path(f"/tmp/.java_pid{pid}").exists()
