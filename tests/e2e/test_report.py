"""`jittop report`: its formats and targets, and what it leaves out. The verdicts have tests of their own."""

import base64
import hashlib
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import jsonschema
import pytest
from harness import FIXTURES, JITTOP, ROOT, document, jar, jittop, refusal, wait_for
from harness.java import any_jdk, on_jdks
from harness.web import TOKEN, free_port

FORMATS = ["text", "json", "markdown", "html"]
SCHEMA = json.loads((ROOT / "share" / "jittop.schema.json").read_text())
OLD_RECORDING = FIXTURES / "recordings" / "version-1.jittop"
BRIEFLY = ["--for", "600ms", "--interval", "200ms"]
SECRET = "hunter2"


def reports(*arguments, status=None):
    """By format."""

    def report(form):
        return jittop("report", *arguments, "--format", form, status=status).stdout

    with ThreadPoolExecutor() as pool:
        return dict(zip(FORMATS, pool.map(report, FORMATS), strict=True))


def page_of(html):
    """The page is also well-formed XML. It must hold nothing that runs or fetches."""
    page = ElementTree.fromstring(html)
    assert not {"script", "img", "image", "link", "iframe", "object", "use"} & {each.tag for each in page.iter()}
    for name, value in (pair for each in page.iter() for pair in each.items()):
        assert not name.startswith("on") and name not in ("src", "style")
        assert name != "href" or re.fullmatch(r"#target-\d+", value)
    return page


def charts_of(page):
    return {figure.findtext("figcaption/b"): figure for figure in page.findall(".//figure[@class='chart']")}


def points_of(chart, line):
    return len(re.findall("[ML]", chart.find(f".//path[@class='{line}']").get("d")))


def write_storm(path, method="a.B::c"):
    """A log in which one method is compiled ten times a second, for 20 s."""
    compiled = (f"{n * 100} {n} 4 {method} (5 bytes)" for n in range(1, 200))
    path.write_text("".join(f"{line}\n{line}   made not entrant\n" for line in compiled))
    return path


def test_each_command_has_its_own_formats():
    assert "text, json, markdown or html, not 'csv'" in refusal("report", OLD_RECORDING, "--format", "csv", status=2)
    for command in ("check", "snapshot", "stacks"):
        for form in ("markdown", "html"):
            assert "text, json or csv" in refusal(command, OLD_RECORDING, "--format", form, status=2)
    assert "report needs a TARGET" in refusal("report", status=2)
    assert jittop("--complete", "report", "--format", "").stdout.split() == FORMATS
    assert jittop("--complete", "check", "--format", "").stdout.split() == ["text", "json", "csv"]


def test_an_old_recording_is_told_whole():
    found = reports(OLD_RECORDING, status=3)
    for form in FORMATS:
        assert all(part in found[form] for part in ("Hog::hog", "compile-memory", "web1", "has ended", "at-fault"))
    jsonschema.validate(json.loads(found["json"]), SCHEMA)
    [target] = json.loads(found["json"])["targets"]
    assert {"overview", "threads", "memory", "targets"} <= set(target["panes"])

    page = page_of(found["html"])
    style = base64.b64encode(hashlib.sha256(page.findtext("head/style").encode()).digest()).decode()
    policy = page.find("head/meta[@http-equiv='Content-Security-Policy']").get("content")
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{style}'")
    memory = charts_of(page)["Resident memory"]
    assert points_of(memory, "whole") >= target["recording"]["samples"] - 2
    assert "compile-memory: Hog::hog" in memory.findtext(".//svg[@class='mark warning']/title")


def test_a_log_is_charted_as_far_as_it_goes_and_its_json_can_be_reported_again(tmp_path):
    found = reports(write_storm(tmp_path / "jit.log"), status=3)
    assert list(charts_of(page_of(found["html"]))) == ["Compile rate"]
    assert "No chart of CPU or RSS" in found["html"]
    assert re.search(r"Compiles in the file +199\n", found["text"])
    (tmp_path / "saved.json").write_text(found["json"])
    assert jittop("report", tmp_path / "saved.json", status=3).stdout == found["text"]


def test_check_says_where_no_alert_is_not_all_clear(tmp_path):
    (tmp_path / "dump.txt").write_text("Full thread dump OpenJDK\n    120    1       3       a.B::c (9 bytes)\n")
    result = jittop("check", tmp_path / "dump.txt")
    assert result.stdout == "dump.txt: no alert\n" and "dump.txt: There is no verdict" in result.stderr


def test_snapshot_prints_the_verdict(tmp_path):
    log = write_storm(tmp_path / "jit.log")
    [target] = document("report", log, status=3)["targets"]
    verdict = f"[at-fault] {target['summary']}"
    lines = jittop("snapshot", log, "--pane", "overview").stdout.splitlines()
    assert lines[2:4] == ["overview", verdict]
    assert f"Evidence: {target['panes']['overview']['rows'][0]['evidence']}" in map(str.strip, lines)


def test_hostile_names_stay_text(tmp_path):
    name = "<img src=x onerror=y> ![a](b) @all | `x \033[2J\n# z"
    method = "a.B::<script>`*@me*|[a]"
    found = reports(write_storm(tmp_path / name, method), OLD_RECORDING, status=3)
    shown = name.replace("\033", "\ufffd").replace("\n", " ")
    page = page_of(found["html"])
    assert shown in [heading.text for heading in page.iter("h2")]
    assert method in [span.text for span in page.findall(".//h4/span")]
    assert shown in found["text"] and "\033" not in "".join(found.values())
    assert f"\n## `` {shown} ``\n" in found["markdown"]
    outside_code = re.sub(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "", found["markdown"])
    assert not set("<[@`") & set(outside_code)
    assert {line.count("|") for line in found["markdown"].split("\n\n")[1].splitlines()} == {6}


def test_a_target_that_cannot_be_read_is_unknown_and_its_url_keeps_its_secrets():
    url = f"http://me:{SECRET}@127.0.0.1:{free_port()}/a;session={SECRET}?token={SECRET}"
    found = reports(url, "--for", "1ms", status=1)
    assert all("unknown" in report and "cannot connect" in report for report in found.values())
    assert SECRET not in "".join(found.values())
    [target] = json.loads(found["json"])["targets"]
    assert target["verdict"] == "unknown" and "cannot connect" in target["summary"]
    text = jittop("report", url, OLD_RECORDING, "--for", "1ms", status=3).stdout
    assert [line.split()[0] for line in text.splitlines()[:3]] == ["Verdict", "at-fault", "unknown"]


def launch_with_secrets(jvm, jdk, monkeypatch, *flags):
    monkeypatch.setenv("PASSWORD", SECRET)
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", f"-Dtool.password={SECRET}")
    secrets = [f"-Dpassword={SECRET}", f"-XX:OnError=echo {SECRET}", f"-XX:CompileCommand=exclude,{SECRET}.A::b"]
    return jvm(jdk, "Spinner", *secrets, *flags, arguments=[f"--password={SECRET}", SECRET])


def assert_no_secret(*arguments):
    found = reports(*arguments)
    assert [form for form in FORMATS if SECRET in found[form] or "Spinner" not in found[form]] == []
    return found


def test_a_running_jvm_is_reported_without_its_secrets(jvm, monkeypatch):
    target = launch_with_secrets(jvm, any_jdk(), monkeypatch)
    found = assert_no_secret(target, *BRIEFLY)
    jsonschema.validate(json.loads(found["json"]), SCHEMA)
    for heading in ("Where the CPU goes", "Where the RSS is", "The JIT"):
        assert f"\n{heading}\n" in found["text"] and f"\n### {heading}\n" in found["markdown"]
    assert f"{target.pid} on " in found["text"]


@pytest.mark.slow
@on_jdks(8, 17, 25)
def test_no_route_or_file_gives_a_secret_away(jvm, jdk, monkeypatch, serve, tmp_path):
    target = launch_with_secrets(jvm, jdk, monkeypatch)
    for closed in (["--no-memory"], ["--no-attach"], ["--no-memory", "--no-attach"]):
        assert_no_secret(target, *BRIEFLY, *closed)
    jittop("record", target, *BRIEFLY, "--output", tmp_path / "run.jittop")
    saved = jittop("snapshot", target, "--detail", "--format", "json").stdout
    (tmp_path / "saved.json").write_text(saved)
    assert SECRET in saved or jdk == 8
    assert_no_secret(tmp_path / "run.jittop", tmp_path / "saved.json")
    server = serve(target)
    assert TOKEN not in "".join(assert_no_secret(server.url, *server.login, *BRIEFLY).values())


@pytest.mark.slow
def test_jolokia_gives_no_secret_away(jvm, monkeypatch):
    port = free_port()
    agent = f"-javaagent:{jar('jolokia-agent-jvm')}=host=127.0.0.1,port={port},discoveryEnabled=false"
    target = launch_with_secrets(jvm, any_jdk(), monkeypatch, f"{agent},user=me,password={SECRET}")
    target.wait_to_print("started with URL")
    assert_no_secret(f"http://me:{SECRET}@127.0.0.1:{port}/jolokia", *BRIEFLY)


def test_a_report_stops_no_jvm_and_starts_no_recording(jvm, tmp_path):
    log = tmp_path / "safepoints.log"
    flags = [f"-Xlog:safepoint:file={log}", "-XX:+UseSerialGC", "-Xmn256m"]
    target = jvm(any_jdk(), "DeoptStorm", *flags, arguments=[120])
    reports(target, *BRIEFLY)
    jittop("snapshot", target, "--pane", "overview")
    assert set(re.findall(r'Safepoint "(\w+)"', log.read_text())) <= {"Cleanup", "ICBufferFull"}
    jittop("snapshot", target, "--pane", "compiles")
    assert "PrintCompileQueue" in log.read_text()
    assert "No available recordings" in target.jcmd("JFR.check")


@pytest.mark.slow
def test_a_recording_jvm_and_its_file_get_a_flame_graph(jvm, monkeypatch, tmp_path):
    target = launch_with_secrets(jvm, any_jdk(), monkeypatch, "-XX:StartFlightRecording=settings=profile")

    def frames(*arguments):
        page = page_of(jittop("report", *arguments, "--format", "html", status=None).stdout)
        return " ".join(title.text for title in page.findall(".//figure[@class='flame']//title"))

    wait_for(lambda: "Spinner::spin: " in frames(target, "--for", "2s"), "a flame graph")
    target.jcmd("JFR.dump", f"filename={tmp_path}/Spinner.jfr")
    assert SECRET.encode() in (tmp_path / "Spinner.jfr").read_bytes()
    assert "Spinner::spin: " in frames(tmp_path / "Spinner.jfr")
    assert "Hottest methods" in assert_no_secret(tmp_path / "Spinner.jfr")["text"]


@pytest.mark.slow
def test_the_charts_of_a_recording_go_back_further_than_the_sparklines(jvm, tmp_path):
    path = tmp_path / "run.jittop"
    recorder = subprocess.Popen([JITTOP, "record", str(jvm(any_jdk(), "Idle")), "--interval", "50ms", "--output", path])

    def points():
        result = jittop("report", f"file:{path}", "--format", "html", status=None)
        memory = charts_of(page_of(result.stdout)).get("Resident memory") if result.stdout else None
        return 0 if memory is None else points_of(memory, "whole")

    try:
        wait_for(lambda: points() > 130, "a chart of more than 120 samples")
    finally:
        recorder.terminate()
        recorder.wait()
