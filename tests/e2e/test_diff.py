"""`diff` on two runs of HotCall that differ in one compile command, and the flags pane."""

import json
import re

import pytest
from harness import Stream, document, jittop, pane, refusal, rows, wait_for
from harness.java import any_jdk, on_jdks

COMMANDS = [("dontinline", "HotCall::mix"), ("exclude", "HotCall::mix"), ("exclude", "HotCall::round")]
SECRETS = ["-Dpassword=hunter2", "-XX:OnError=echo hunter2", "-XX:ErrorFile=hunter2.log"]


def flag(command, method):
    return f"-XX:CompileCommand={command},{method}"


def compare(a, b, *arguments):
    target = document("diff", a, b, *arguments)["targets"][0]
    return target["summary"], target["panes"]["diff"]["rows"]


def assert_first(method, good, bad, *arguments):
    """In both directions. Returns the row of the comparison in which B is the bad run."""
    for a, b, side in [(bad, good, "A"), (good, bad, "B")]:
        _, found = compare(a, b, *arguments)
        assert (found[0]["method"], found[0]["worse_in"]) == (method, side), found[:3]
    return found[0]


def run_to_end(jvm, jdk, flags_of_each, seconds):
    for run in [jvm(jdk, "HotCall", *flags, arguments=[seconds]) for flags in flags_of_each]:
        assert run.process.wait(120) == 0


def save_when_sampled(target, file, without=()):
    """A snapshot of enough samples in C2's code or, under `exclude`, in the interpreter."""
    with Stream(target, "--pane", "methods", "--filter", "HotCall::round|HotCall::main|HotCall::mix") as stream:
        stream.until("methods", lambda row: row["tier"] == 4)
    with Stream(target, "--pane", "profile,methods,flags") as stream:
        if stream.last["panes"]["profile"]["state"] != "ok":
            pytest.skip(stream.last["panes"]["profile"]["reason"])
        sample = next(each for each in stream if sum(row["self"] for row in each["panes"]["profile"]["rows"]) >= 60)
    sample["panes"] = {name: table for name, table in sample["panes"].items() if name not in without}
    file.write_text(json.dumps({"schema": 1, "targets": [sample]}))
    return file


def test_a_side_without_c2_is_named_by_its_flag(jvm):
    usual = jvm(any_jdk(), "Idle")
    slow = jvm(any_jdk(), "Idle", "-XX:TieredStopAtLevel=1")
    untiered = jvm(any_jdk(), "Idle", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation")
    briefly = ["--for", "200ms"]
    assert compare(usual, slow, *briefly)[0] == "B runs C1's slower code alone, since it has -XX:TieredStopAtLevel=1."
    assert compare(slow, usual, *briefly)[0].startswith("A runs C1's")
    assert "C1" not in compare(usual, untiered, *briefly)[0]


def test_snapshots_show_an_excluded_method_even_without_the_flags(jvm, tmp_path):
    files = []
    for name, flags in [("good", []), ("bad", [flag("exclude", "HotCall::mix")])]:
        target = jvm(any_jdk(), "HotCall", "-Xbatch", *flags)
        files.append(save_when_sampled(target, tmp_path / name, without=["flags"]))
        target.end()
    first = assert_first("HotCall::mix", *files)
    assert (first["change"], first["sure"], first["interpreted_b"]) == ("interpreted", True, 1)
    text = jittop("diff", *files, "--top", "1", "--fail-if", "sure=yes worse_in=B", status=3).stdout
    assert "HotCall::mix is hot, and is interpreted in B.\n 1. HotCall::mix\n" in text
    assert "the flags are not known" in text
    assert compare(files[0], files[0])[0].startswith("Nothing that touches hot code differs")


@pytest.mark.slow
@on_jdks(17, 21, 25)
def test_running_jvms_and_their_recordings(jdk, jvm, tmp_path):
    good, bad = jvm(jdk, "HotCall", "-Xbatch"), jvm(jdk, "HotCall", "-Xbatch", flag("dontinline", "HotCall::mix"))
    if (profile := pane(good, "profile"))["state"] != "ok":
        pytest.skip(profile["reason"])
    wait_for(lambda: compare(good, bad, "--for", "2s")[1][0]["sure"], "a sure change")
    assert_first("HotCall::mix", good, bad, "--for", "1s")
    for name, target in [("good", good), ("bad", bad)]:
        jittop("record", target, "--for", "1s", "--output", tmp_path / name)
    assert "only B has" in assert_first("HotCall::mix", tmp_path / "good", tmp_path / "bad")["why"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("jdk", "settings"),
    [(17, "settings=default"), (21, "settings=profile"), (25, "settings=profile,+jdk.CompilerInlining#enabled=true")],
)
def test_flight_recordings(jdk, settings, jvm, tmp_path):
    variants = [[], *([flag(*command)] for command in COMMANDS)]
    recording = f"-XX:StartFlightRecording={settings},filename={tmp_path}/"
    run_to_end(jvm, jdk, [[f"{recording}{i}.jfr", *flags] for i, flags in enumerate(variants)], seconds=3)
    for i, (_, method) in enumerate(COMMANDS, 1):
        assert_first(method, tmp_path / "0.jfr", tmp_path / f"{i}.jfr")


@on_jdks(8, 17, 21, 25, quick=21)
def test_logs(jdk, jvm, tmp_path):
    logging = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintCompilation", "-XX:+PrintInlining"]
    variants = [[], *([flag(*command)] for command in COMMANDS)]
    for i, flags in enumerate(variants):
        target = jvm(jdk, "HotCall", *logging, "-XX:+LogCompilation", f"-XX:LogFile={i}.xml", *flags, *SECRETS)
        wait_for(lambda run=target: re.search(r" 4 +HotCall::", run.output()), "C2's first compile")
        target.end()
        target.log.rename(tmp_path / f"{i}.log")
    for i, command in enumerate(COMMANDS, 1):
        for kind in ["log", "xml"]:
            assert flag(*command) in assert_first(command[1], tmp_path / f"0.{kind}", tmp_path / f"{i}.{kind}")["why"]
    assert "hunter2" not in json.dumps(pane(tmp_path / "1.xml", "flags"))
    assert compare(tmp_path / "0.log", tmp_path / "1.log")[0].startswith("Neither side has samples")
    assert "A has no samples" in refusal("diff", tmp_path / "0.log", tmp_path / "1.log", "--fail-if", "share_change>5%")


@pytest.mark.parametrize("padding", [[], [f"-Dpadding={'x' * 2000}"]], ids=["counters", "too long for the counters"])
def test_the_flags_of_a_running_jvm_hold_no_secret(padding, jvm):
    wanted = [flag("exclude", "a.B::c"), "-XX:MaxInlineLevel=9", "-Xmx64m"]
    target = jvm(any_jdk(), "Idle", *padding, *SECRETS, *wanted, arguments=["-XX:+OfTheProgram"])
    assert sorted(row["flag"] for row in rows(target, "flags", "--no-attach")) == wanted


def test_warmup_claims_no_more_than_it_has_seen(terminal, tmp_path):
    times = [*[0] * 500, 30000]
    lines = (f"{time:7} {number:4}       3       a.B::m{number} (5 bytes)\n" for number, time in enumerate(times, 1))
    (tmp_path / "log").write_text("".join(lines))
    screen = terminal(80, 24).start(tmp_path / "log", "--pane", "warmup").expect("The compiler has gone quiet")
    assert "Warmed up" not in screen.screen()
