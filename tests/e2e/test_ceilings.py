"""`jittop ceiling` on real JVMs, and each way in which directives mislead."""

import fcntl
import json
import os
import re
import subprocess

import pytest
from harness import FIXTURES, JITTOP, MIB, document, jar, jittop, pane, refusal, rows, wait_for
from harness.java import ARMED, any_jdk, on_jdks

WATCHED = "-XX:+PrintCompilation"


def listed(target):
    table = document("ceiling", "list", target)["targets"][0]["panes"]["ceilings"]
    return [(row["pattern"], row["kind"], row["value"], row["compiler"], row["owner"]) for row in table["rows"]]


def add_foreign(target, tmp_path, *directives):
    path = tmp_path / "theirs.json"
    path.write_text(json.dumps(directives))
    assert "added" in target.jcmd("Compiler.directives_add", path)


def c2_compiled(target, method):
    return re.search(rf"\d +4 +{method} ", target.output()) is not None


@on_jdks(11, 17, 21, 25, newer=True)
def test_set_raise_remove_and_clear(jvm, jdk):
    target = jvm(jdk, "Idle")
    before = target.directives()
    assert "outlives jittop" in jittop("ceiling", "set", target, "a.B::c", "--nodes", "15000").stderr
    jittop("ceiling", "set", target, "a/Größe.计算(I)V", "--exclude", "--compiler", "all")
    assert "not compiled by C2 again" in jittop("ceiling", "set", target, "a/B.c", "--nodes", "20k").stderr
    assert listed(target) == [
        ("a.Größe::计算(I)V", "exclude", None, "all", "jittop"),
        ("a.B::c", "nodes", 20000, "c2", "jittop"),
    ]
    jittop("ceiling", "remove", target, "a.Größe.计算")
    assert "no such ceiling" in refusal("ceiling", "remove", target, "a.B::other")
    assert listed(target) == [("a.B::c", "nodes", 20000, "c2", "jittop")]
    jittop("ceiling", "clear", target)
    jittop("ceiling", "set", target, "*", "--exclude", "--dry-run")
    assert target.directives() == before
    target.assert_unharmed()


def test_undo_walks_back_through_one_jvms_changes(jvm):
    target, other = jvm(any_jdk(), "Idle"), jvm(any_jdk(), "Idle")
    states = []
    for change in [
        ["set", target, "a.B::c", "--nodes", "15000"],
        ["set", target, "a.B::c", "--nodes", "20000"],
        ["set", target, "a.*", "--exclude", "--compiler", "all"],
        ["remove", target, "a.B::c"],
        ["clear", target],
    ]:
        states.append(sorted(listed(target)))
        jittop("ceiling", *change)
    jittop("ceiling", "set", target, "d.E::f", "--exclude", "--dry-run")
    refusal("ceiling", "set", target, "d.E::f", "--memory", "20M")
    assert "which would set an exclusion" in jittop("ceiling", "undo", target, "--dry-run").stderr
    assert "--readonly" in refusal("ceiling", "undo", target, "--readonly")
    assert "nothing to undo" in refusal("ceiling", "undo", other) and not other.listens()
    for state in reversed(states):
        jittop("ceiling", "undo", target)
        assert sorted(listed(target)) == state
    assert "nothing to undo" in refusal("ceiling", "undo", target)
    target.assert_unharmed()


def test_undo_takes_what_the_console_left_and_works_through_a_server(jvm, terminal, serve):
    target = jvm(any_jdk(), "Idle")
    screen = terminal().start(target, "--pane", "limits").expect("No ceiling")
    for name in "xy":
        screen.press("c").type(f"9000n a.B::{name}\n").expect("y confirms").press("y").expect(f"Done: set .*::{name}")
    screen.press("u").expect("y confirms").press("y").expect("Done: remove").quit()
    server = serve(target, "--allow-changes")
    jittop("ceiling", "set", server.url, "a.B::z", "--exclude", *server.login)
    assert "remove an exclusion on a.B::z" in jittop("ceiling", "undo", server.url, *server.login).stderr
    assert "remove a node ceiling of 9000 on a.B::x" in jittop("ceiling", "undo", target).stderr
    assert listed(target) == [] and "nothing to undo" in refusal("ceiling", "undo", target)


@pytest.mark.parametrize("keys", [["yu", "y"], ["yuy"]])
def test_an_undo_typed_ahead_reverses_the_change_under_way(jvm, terminal, keys):
    target = jvm(any_jdk(), "Idle")
    screen = terminal().start(target, "--pane", "limits").expect("No ceiling")
    screen.press("c").type("9000n a.B::first\n").expect("y confirms").press("y").expect("Done: set")
    screen.press("c").type("9000n a.B::second\n").expect("y confirms")
    with open(f"/tmp/.jittop_ceilings_pid{target.pid}", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        screen.type(keys[0]).expect_no("y confirms")
    if keys[1:]:
        screen.expect("Undo in .*a.B::second").type(keys[1])
    screen.expect("Done: remove .*a.B::second")
    assert [row[0] for row in listed(target)] == ["a.B::first"]
    screen.press("u").expect("Undo in .*a.B::first").press("y").expect("Done: remove .*a.B::first")
    screen.press("u").expect("Nothing to undo")


def test_an_undo_typed_after_a_change_that_fails_reverses_nothing(jvm, terminal):
    target = jvm(any_jdk(), "Idle")
    screen = terminal().start(target, "--pane", "limits", "--timeout", "500ms").expect("No ceiling")
    screen.press("c").type("9000n a.B::first\n").expect("y confirms").press("y").expect("Done: set")
    screen.press("c").type("9000n a.B::second\n").expect("y confirms")
    with open(f"/tmp/.jittop_ceilings_pid{target.pid}", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        screen.type("yuy").expect("Failed: another jittop holds")
    screen.press("u").expect("Undo in .*a.B::first")
    assert [row[0] for row in listed(target)] == ["a.B::first"]


def test_each_of_many_undos_at_once_takes_one_change(jvm):
    target = jvm(any_jdk(), "Idle")

    def at_once(commands):
        clients = [subprocess.Popen([JITTOP, "ceiling", *words], stdout=subprocess.DEVNULL) for words in commands]
        return sorted(client.wait() for client in clients)

    assert at_once([["set", str(target), f"a.B::m{i % 5}", "--nodes", str(9000 + i)] for i in range(12)]) == [0] * 12
    assert at_once([["undo", str(target)]] * 15) == [0] * 12 + [1] * 3
    assert listed(target) == []


def test_an_argument_of_the_wrong_type_removes_nothing(jvm, serve):
    target = jvm(any_jdk(), "Idle")
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "9000")
    server = serve(target, "--allow-changes")
    one = {"pattern": "a.B::c", "kind": "nodes"}
    requests = [("ceiling.restore", {"ceilings": [{**one, "value": value}]}) for value in ["x", "9000", True, [], {}]]
    requests.append(("ceiling.restore", {"ceilings": [{**one, "nodes": 12000}]}))
    for action, arguments in [*requests, ("ceiling.remove", {**one, "kind": 1})]:
        server.json("/v1/actions", {"target": str(target.pid), "action": action, "arguments": arguments}, status=400)
    assert listed(target) == [("a.B::c", "nodes", 9000, "c2", "jittop")]


def with_graal(jvm, jdk, *flags):
    modules = ":".join(jar(name) for name in ["word", "collections", "truffle-compiler"])
    paths = ["--upgrade-module-path", jar("compiler"), "--module-path", modules]
    return jvm(jdk, "Idle", "-XX:+UnlockExperimentalVMOptions", *flags, *paths, *ARMED)


@on_jdks(25)
def test_with_graal_only_for_truffle_a_ceiling_binds_c2(jvm, jdk):
    target = with_graal(jvm, jdk, "-XX:+EnableJVMCIProduct", "-XX:-UseJVMCICompiler")
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "9000")
    assert [row["state"] for row in rows(target, "ceilings")] == ["active"]


@on_jdks(25)
@pytest.mark.parametrize("flag", ["-XX:+UseJVMCICompiler", "-XX:+EnableJVMCIProduct", "-XX:+UseGraalJIT"])
def test_under_graal_a_ceiling_is_refused_and_an_old_one_is_ineffective(jvm, jdk, flag):
    target = with_graal(jvm, jdk, flag)
    assert pane(target, "memstat")["partial"].startswith("Graal is the top tier")
    for limit in [["--nodes", "9000"], ["--memory", "20M"], ["--exclude", "--compiler", "all"]]:
        assert "Graal" in refusal("ceiling", "set", target, "a.B::c", *limit)
    assert listed(target) == []
    target.jcmd("Compiler.directives_add", FIXTURES / "release" / "directives.json")
    states = {(row["compiler"], row["state"]) for row in rows(target, "ceilings")}
    assert states == {("c1", "active"), ("c2", "ineffective")}
    assert "Graal" in refusal("ceiling", "export", target)
    jittop("ceiling", "clear", target)
    jittop("ceiling", "set", target, "a.B::c", "--exclude", "--compiler", "c1")
    assert listed(target) == [("a.B::c", "exclude", None, "c1", "jittop")]


def test_a_locked_journal_stops_neither_a_key_nor_its_undo(jvm, terminal, tmp_path):
    target = jvm(any_jdk(), "Idle")
    jittop("ceiling", "set", target, "a.B::x", "--exclude")
    [journal] = (tmp_path / "state" / "jittop" / "undo").iterdir()
    screen = terminal().start(target, "--pane", "limits").expect("a.B::x")
    with journal.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        screen.press("c").type("9000n a.B::y\n").expect("y confirms").press("y").expect("Done: set")
    screen.press("u").expect("y confirms").press("y").expect("Done: remove").quit()
    assert "remove an exclusion on a.B::x" in jittop("ceiling", "undo", target).stderr


def test_a_journal_that_is_damaged_or_cannot_be_kept_stops_no_change(jvm, tmp_path, monkeypatch):
    target = jvm(any_jdk(), "Idle")
    jittop("ceiling", "set", target, "a.B::x", "--exclude")
    [journal] = (tmp_path / "state" / "jittop" / "undo").iterdir()
    assert journal.stat().st_mode & 0o777 == 0o600
    journal.write_text(journal.read_text()[:20])
    old = journal.with_name("old")
    old.touch()
    os.utime(old, (0, 0))
    jittop("ceiling", "set", target, "a.B::y", "--exclude")
    jittop("ceiling", "undo", target)
    assert "nothing to undo" in refusal("ceiling", "undo", target) and not old.exists()
    monkeypatch.setenv("XDG_STATE_HOME", str(journal))
    assert "will not know of this: cannot make" in jittop("ceiling", "set", target, "a.B::z", "--exclude").stderr
    assert sorted(row[0] for row in listed(target)) == ["a.B::x", "a.B::z"]


@on_jdks(11, 17, 21, 22, 23, 24, 25)
def test_a_ceiling_stops_hog_and_counts_the_hit(jvm, jdk):
    target = jvm(jdk, "Hog", WATCHED, *(ARMED if jdk >= 22 else []))
    jittop("ceiling", "set", target, "Hog::hog", *(["--memory", "20M"] if jdk >= 22 else ["--nodes", "15000"]))
    target.run_hog()
    assert re.search(r" 1 +Hog::hog ", target.output()), "C1, which needs 29M, must not be bound"
    assert target.peak_rss() < 125 * MIB
    assert rows(target, "ceilings")[0]["hits"] in ({0, 1} if jdk == 22 else {1}), "22 may overwrite the hit's row"
    if jdk >= 23:
        row = rows(target, "memstat", "--filter", "result=oom")[0]
        assert (row["method"], row["ceiling"], row["limit"]) == ("Hog::hog([J)J", 20 * MIB, "20M")


@on_jdks(11, 21, 25)
def test_a_blanket_ceiling_keeps_the_owners_exclusion(jvm, jdk, tmp_path):
    target = jvm(jdk, "Hog", WATCHED)
    add_foreign(target, tmp_path, {"match": ["Hog.hog", "x/Y.*"], "inline": ["-a/B.c"], "c2": {"Exclude": True}})
    theirs = target.directives()
    assert "keeps its effect" in jittop("ceiling", "set", target, "*", "--nodes", "70000").stderr
    assert ("Hog::hog, x.Y::*", "exclude", None, "c2", "other") in listed(target)
    target.run_hog()
    assert not c2_compiled(target, "Hog::hog")
    jittop("ceiling", "clear", target)
    assert target.directives() == theirs


@on_jdks(25)
def test_a_wide_ceiling_set_later_does_not_hide_a_narrow_one(jvm, jdk):
    target = jvm(jdk, "Hog", WATCHED, *ARMED)
    jittop("ceiling", "set", target, "Hog::hog", "--memory", "20M")
    jittop("ceiling", "set", target, "Hog::hog", "--nodes", "70000")
    jittop("ceiling", "set", target, "*", "--memory", "1G")
    target.run_hog()
    assert target.peak_rss() < 125 * MIB
    assert {row["value"]: row["hits"] for row in rows(target, "ceilings") if row["kind"] == "memory"} == {
        20 * MIB: 1,
        1024 * MIB: 0,
    }


def test_a_directive_on_top_is_never_popped(jvm, tmp_path):
    target = jvm(any_jdk(), "Idle")
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "15000")
    add_foreign(target, tmp_path, {"match": "a/*.*", "c2": {"Vectorize": True}})
    before = target.directives()
    assert rows(target, "ceilings")[0]["state"] == "hidden"
    for command in (["clear", target], ["remove", target, "a.B::c"]):
        assert "somebody else's directive (a.*::*)" in refusal("ceiling", *command)
    assert target.directives() == before
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "20000")
    top = target.directives().split("Directive:")[1].split("c2 directives")[1]
    assert "Vectorize:true" in top and "MaxNodeLimit:20000" in top
    assert listed(target) == [("a.B::c", "nodes", 20000, "c2", "jittop"), ("a.*::*", "other", None, "c2", "other")]


def test_an_overlap_that_no_pattern_can_name_is_refused(jvm, tmp_path):
    target = jvm(any_jdk(), "Idle")
    add_foreign(target, tmp_path, {"match": "*Test.*", "c2": {"Exclude": True}})
    before = target.directives()
    assert "would hide part of somebody else's" in refusal("ceiling", "set", target, "com.acme.*", "--nodes", "15000")
    assert target.directives() == before


@on_jdks(17, 25)
def test_a_full_stack_is_refused_and_can_still_be_changed(jvm, jdk):
    target = jvm(jdk, "Idle")
    for index in range(49):
        jittop("ceiling", "set", target, f"a.B::m{index}", "--nodes", "15000")
    assert "49 directives" in refusal("ceiling", "set", target, "a.B::more", "--nodes", "15000")
    jittop("ceiling", "set", target, "a.B::m0", "--nodes", "16000")
    assert [row[2] for row in listed(target)] == [15000] * 48 + [16000]
    jittop("ceiling", "clear", target)
    assert listed(target) == []
    target.assert_unharmed()


@on_jdks(17, 25)
def test_a_directive_that_the_jvm_turns_down_costs_no_other_ceiling(jvm, jdk):
    target = jvm(jdk, "Idle")
    jittop("ceiling", "set", target, "a.B::*", "--nodes", "15000")
    before = target.directives()
    message = refusal("ceiling", "set", target, "a.B::print(I)V", "--exclude")
    assert ("Did not specify any method name" if jdk == 17 else "reads back") in message and "as they were" in message
    assert target.directives() == before


def test_changes_made_at_once_lose_nothing(jvm):
    target = jvm(any_jdk(), "Idle")
    patterns = [f"p{index}.*::*" if index % 2 else f"p{index + 1}.B::c" for index in range(12)]
    commands = [[JITTOP, "ceiling", "set", str(target), pattern, "--nodes", "15000"] for pattern in patterns]
    clients = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for command in commands]
    assert [client.wait() for client in clients] == [0] * len(patterns)
    assert {row[0] for row in listed(target)} == set(patterns)


@on_jdks(11, 21, 25)
@pytest.mark.parametrize("limit", [["--nodes", "15000"], ["--exclude"]])
def test_exported_flags_have_the_same_effect(jvm, jdk, limit):
    first = jvm(jdk, "Idle")
    jittop("ceiling", "set", first, "Hog.hog([J)J", *limit)
    jittop("ceiling", "set", first, "*", "--nodes", "79000")
    second = jvm(jdk, "Hog", WATCHED, *jittop("ceiling", "export", first).stdout.split())
    second.run_hog()
    assert re.search(r" 1 +Hog::hog ", second.output()) and second.peak_rss() < 125 * MIB


@on_jdks(25)
def test_a_memory_ceiling_exports_as_a_flag_or_exactly_as_a_file(jvm, jdk, tmp_path):
    first = jvm(jdk, "Idle", *ARMED)
    jittop("ceiling", "set", first, "Hog::hog", "--memory", "20M")
    plain = jittop("ceiling", "export", first)
    assert "-XX:CompileCommand=MemLimit,Hog::hog,20971520\n" in plain.stdout and "binds both" in plain.stderr
    second = jvm(
        jdk, "Hog", WATCHED, *document("ceiling", "export", first, "--directives", tmp_path / "c.json")["flags"]
    )
    second.run_hog()
    assert second.peak_rss() < 125 * MIB and listed(second) == listed(first)
    assert "exists" in refusal("ceiling", "export", first, "--directives", tmp_path / "c.json")


@pytest.mark.slow
@on_jdks(21)
def test_invokedynamic_escapes_a_node_ceiling_as_the_user_is_told(jvm, jdk):
    target = jvm(jdk, "LambdaHog", WATCHED)
    assert "invokedynamic" in jittop("ceiling", "set", target, "LambdaHog::hog", "--nodes", "15000").stderr
    target.run_hog("LambdaHog::hog")
    assert target.peak_rss() > 200 * MIB


@on_jdks(8)
def test_jdk_8_is_told_what_it_can_do(jvm, jdk):
    target = jvm(jdk, "Idle")
    assert "CompileCommand" in refusal("ceiling", "set", target, "*", "--nodes", "15000")
    assert document("snapshot", target)["targets"][0]["panes"]["ceilings"]["state"] == "unavailable"
    target.assert_unharmed()


@on_jdks(11, 21, 25)
def test_a_ceiling_never_lifts_a_launch_flags_limit(jvm, jdk):
    flag, kind, value, wide = ("MemLimit,Hog::hog,40m", "memory", 40 * MIB, "512M")
    if jdk < 22:
        flag, kind, value, wide = ("option,Hog::hog,intx,MaxNodeLimit,15000", "nodes", 15000, "70000")
    target = jvm(jdk, "Hog", WATCHED, f"-XX:CompileCommand={flag}")
    assert listed(target) == [("Hog::hog", kind, value, "c2" if jdk < 22 else "all", "flag")]
    assert "lower limit still holds" in jittop("ceiling", "set", target, "*", f"--{kind}", wide).stderr
    target.run_hog()
    assert target.peak_rss() < 135 * MIB and rows(target, "ceilings")[0]["hits"] == 0


@on_jdks(11, 17, 25)
def test_nor_a_limit_from_a_command_file(jvm, jdk, tmp_path):
    option = "option Hog::hog intx MaxNodeLimit" if jdk < 17 else "MaxNodeLimit\tHog.hog"
    file = tmp_path / "my commands"
    file.write_text(f"# exclude a.B c\n\nexclude a/B c (I)V\n{option} 15000\n")
    flag = "-XX:CompileCommand=option,Hog::hog,intx,MaxNodeLimit,60000"
    target = jvm(jdk, "Hog", WATCHED, f"-XX:CompileCommandFile={file.name}", flag, cwd=tmp_path)
    assert listed(target) == [
        ("Hog::hog", "nodes", 15000, "c2", "flag"),
        ("a.B::c(I)V", "exclude", None, "all", "flag"),
    ]
    assert "lower limit still holds" in jittop("ceiling", "set", target, "*", "--nodes", "70000").stderr
    target.run_hog()
    assert target.peak_rss() < 135 * MIB
    file.unlink()
    assert "my commands cannot be read" in jittop("ceiling", "set", target, "*", "--nodes", "60000").stderr


@on_jdks(17, 25)
def test_without_c1_the_user_is_told_that_the_method_stays_interpreted(jvm, jdk):
    told = jittop("ceiling", "set", jvm(jdk, "Idle", "-XX:-TieredCompilation"), "a.B::c", "--exclude").stderr
    assert "stays interpreted" in told and "C1 code" not in told


@pytest.mark.slow
@on_jdks(21)
def test_a_compile_that_was_already_running_is_no_hit(jvm, jdk):
    target = jvm(jdk, "Hog", WATCHED)
    target.send()
    wait_for(lambda: c2_compiled(target, "Hog::hog"), "the compile to start")
    assert "No compiled method" not in jittop("ceiling", "set", target, "Hog::hog", "--nodes", "15000").stderr
    target.run_hog()
    assert rows(target, "ceilings")[0]["hits"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("limit", [["--nodes", "3000"], ["--exclude"]])
@on_jdks(11, 17, 21, 25)
def test_the_user_is_told_whether_a_queued_compile_escapes(jvm, jdk, limit):
    target = jvm(jdk, "Hogs", WATCHED, "-XX:CICompilerCount=2")
    target.send()

    def queued():
        found = rows(target, "compiles", "--filter", "compiler=c2 Hog::hog|Piglet::small", "--sort", "state")
        return [row["state"] for row in found] == ["queued", "running"] and found[0]["method"]

    method = wait_for(queued, "one compile to wait behind the other")
    told = "running or queued now goes on" in jittop("ceiling", "set", target, method, *limit).stderr
    wait_for(lambda: target.c2_is_done_with(method), "the queued compile", 120)
    escaped = c2_compiled(target, method) and not re.search(rf"{method} .*out of nodes parsing", target.output())
    assert told == escaped == (jdk > 17 or limit == ["--exclude"])
    assert rows(target, "ceilings")[0]["hits"] == (None if limit == ["--exclude"] else int(not escaped))


def test_the_user_is_told_where_a_ceiling_will_not_bind(jvm, tmp_path):
    target = jvm(any_jdk(), "Idle")
    assert "No compiled method matches" in jittop("ceiling", "set", target, "a.B::c(I)V", "--nodes", "50000").stderr
    assert "does not bind a.B::c(I)V" in jittop("ceiling", "set", target, "*", "--nodes", "20000").stderr
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "10000")
    assert [(row[0], row[2]) for row in listed(target)] == [("a.B::c", 10000), ("*::*", 20000)]
    add_foreign(target, tmp_path, {"match": "x/Y.*", "c2": {"Vectorize": True}})
    found = document("ceiling", "list", target)["targets"][0]
    assert [row["state"] for row in found["panes"]["ceilings"]["rows"][:2]] == ["buried", "partly hidden"]
    assert [(alert["rule"], alert["subject"]) for alert in found["alerts"]] == [("ceiling-hidden", "*::*")]
    jittop("ceiling", "set", target, "d.E::f", "--exclude")
    assert "The rest was done" in refusal("ceiling", "clear", target)
    assert "d.E::f" not in [row[0] for row in listed(target)]
