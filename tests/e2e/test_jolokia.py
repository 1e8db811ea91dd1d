"""Real Jolokia agents in real JVMs."""

import json

import pytest
from harness import ROOT, Stream, document, jar, jittop, refusal, rows, wait_for
from harness.java import ARMED, any_jdk, on_jdks, tool
from harness.web import free_port, request

AGENTS = ["jolokia-agent-jvm", "jolokia-jvm"]


def agent(name=AGENTS[0], options="", port=None):
    port = port or free_port()
    return f"-javaagent:{jar(name)}=host=127.0.0.1,port={port},discoveryEnabled=false{options}", port


def ready(target, port):
    target.wait_to_print("started with URL")
    return f"http://127.0.0.1:{port}/jolokia"


@on_jdks(11, 21, 25, quick=25)
@pytest.mark.parametrize("name", AGENTS)
def test_an_agent_fills_the_panes_and_takes_no_ceiling(jvm, jdk, name):
    if jdk < 17 and name == AGENTS[0]:
        pytest.skip("this Jolokia needs JDK 17")
    flag, port = agent(name)
    target = jvm(jdk, "Idle", flag, *(ARMED if jdk >= 22 else []))
    url = ready(target, port)
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "15000")
    found = document("snapshot", url.removesuffix("/jolokia"))["targets"][0]
    assert (found["pid"], found["name"], found["version"].split(".")[0]) == (target.pid, "Idle", str(jdk))
    panes = found["panes"]
    assert {panes[each]["state"] for each in ["targets", "compiles", "codecache", "rings", "ceilings"]} == {"ok"}
    assert [row["heap"] for row in panes["codecache"]["rows"]] == [row["heap"] for row in rows(target, "codecache")]
    assert [(row["pattern"], row["value"]) for row in panes["ceilings"]["rows"]] == [("a.B::c", 15000)]
    assert panes["rings"]["rows"]
    (described,) = panes["targets"]["rows"]
    assert described["jit_cpu"] is None and described["compile_time"] >= 0
    assert panes["memstat"]["rows"] if jdk >= 22 else "Jolokia" in panes["memstat"]["reason"]
    before = target.directives()
    assert "jittop serve" in refusal("ceiling", "set", url, "d.E::f", "--exclude")
    assert target.directives() == before


@on_jdks(25)
@pytest.mark.slow
def test_a_poll_is_one_bulk_request(jvm, stand_in, jdk):
    flag, port = agent()
    ready(jvm(jdk, "Idle", flag, *ARMED), port)

    def forward(handler):
        reply = request(port, handler.path, handler.body or None, token=None)
        handler.reply(reply.body, reply.status)

    proxy = stand_in(forward)
    jittop("snapshot", f"{proxy.url}/jolokia", "--count", "3", "--interval", "100ms")
    few = len(proxy.seen)
    jittop("snapshot", f"{proxy.url}/jolokia", "--count", "8", "--interval", "100ms")
    assert len(proxy.seen) - 2 * few == 5
    assert len(json.loads(proxy.seen[-1].body)) > 4


@pytest.mark.slow
def test_basic_authentication_and_a_restart(jvm, terminal, tmp_path):
    flag, port = agent(options=",user=ops,password=hunter22")
    target = jvm(any_jdk(), "Idle", flag)
    url = ready(target, port)
    (tmp_path / "login").write_text("ops:hunter22\n")
    assert "wants credentials" in refusal("snapshot", url)
    assert "hunter2" not in refusal("snapshot", url.replace("//", "//ops:hunter2@"))
    screen = terminal().start(url, "--basic-file", tmp_path / "login", "--pane", "codecache").expect("nmethods")
    target.end()
    screen.expect("NO CONNECTION")
    again = jvm(any_jdk(), "Idle", flag)
    screen.press("1").expect(rf"{again.pid} .*jolokia").quit()


@pytest.mark.slow
def test_a_log4j_ring_fills_behind_a_slow_appender(spawn):
    flag, port = agent()
    selector = "org.apache.logging.log4j.core.async.AsyncLoggerContextSelector"
    properties = ["disableJmx=false", f"contextSelector={selector}", "asyncLoggerRingBufferSize=1024"]
    path = ":".join(map(jar, ["log4j-api", "log4j-core", "disruptor"]))
    source = ROOT / "tests" / "workloads" / "log4j" / "SlowLog.java"
    target = spawn(tool(any_jdk(), "java"), flag, *(f"-Dlog4j2.{each}" for each in properties), "-cp", path, source)
    url = ready(target, port)

    def used():
        return [(row["used"], row["capacity"]) for row in rows(url, "rings", "--filter", "log4j")]

    assert wait_for(used, "the ring") == [(0, 1024)]
    target.send()
    wait_for(lambda: used() == [(500, 1024)], used)
    target.send()
    with Stream(url, "--pane", "rings") as stream:
        assert next(sample["alerts"] for sample in stream if sample["alerts"])[0]["rule"] == "ring-full"
