"""The arm64 jittop and an arm64 JVM on an arm64 kernel, for what qemu-user lacks: perf_event_open and ptrace."""

import json
import re

import pytest
from harness import arm64

pytestmark = pytest.mark.slow

SCRIPT = r"""
start() {
    rm -f input log
    mkfifo input
    touch log
    java -XX:+UseSerialGC -Xmx64m -XX:CompileCommand=quiet "$@" <input >log 2>&1 &
    jvm=$!
    exec 3>input
    await READY
}
await() { until grep -q "$1" log || ! kill -0 $jvm; do sleep 0.2; done; }
tell() { name=$1; shift; echo "BEGIN $name"; "$@" 2>&1; echo "END $name"; }
# The first sample that matches, or the last of many.
watch_for() {
    pattern=$1; shift
    jittop snapshot $jvm --format json --timeout 60s --interval 1s --count 120 "$@" |
        awk -v pattern="$pattern" '{ last = $0 } $0 ~ pattern { exit } END { print last }'
}

start Huge
tell listed jittop list --format json
tell interpreted watch_for at-fault --pane overview,interpreter
kill -KILL $jvm

start -Xcomp -XX:-TieredCompilation -XX:CompileCommand=compileonly,Spinner::mix Spinner
tell compiled watch_for '"self": ?[1-9][0-9][0-9]' --pane profile
kill -KILL $jvm

start -Xcomp -XX:-TieredCompilation -XX:CompileCommand=compileonly,Hog::hog -XX:+PrintCompilation Hog
echo >&3
tell growing watch_for '"growth": ?[1-9][0-9][0-9][0-9][0-9][0-9][0-9]' --pane compiles --no-attach
tell refused jittop stop $jvm Hog::hog --timeout 60s
tell forced jittop stop $jvm Hog::hog --force --timeout 120s
await SKIPPED
tell log cat log
tell status cat /proc/$jvm/status
"""


@pytest.fixture(scope="module")
def told(classes, tmp_path_factory):
    """What each step of the script has printed."""
    files = [classes / f"{name}.class" for name in ("Hog", "Huge", "Idle", "Spinner")]
    console = arm64.boot(tmp_path_factory.mktemp("arm64"), SCRIPT, files, timeout=1800)
    steps = dict(re.findall(r"^BEGIN (\w+)\n(.*?)^END \1$", console, re.M | re.S))
    assert "status" in steps, console[-4000:]
    return steps


def sample_of(text):
    return json.loads(text)["targets"][0]


def test_the_jvm_is_found(told):
    assert [target["name"] for target in json.loads(told["listed"])["targets"]] == ["Huge"]


def test_the_kernels_samples_convict_a_huge_method(told):
    sample = sample_of(told["interpreted"])
    assert sample["summary"] == "The JIT is at fault: Huge::big is hot, and too large to compile."
    hottest = sample["panes"]["interpreter"]["rows"][0]
    assert hottest["method"] == "Huge::big(J)J" and hottest["share"] > 0.8


def test_the_kernels_samples_name_compiled_code(told):
    hottest = sample_of(told["compiled"])["panes"]["profile"]["rows"][0]
    assert hottest["method"] == "Spinner::mix(J)J" and hottest["c2"] > 0.8


def test_a_compile_is_seen_to_grow_and_is_stopped_only_by_force(told):
    [running] = sample_of(told["growing"])["panes"]["compiles"]["rows"]
    assert running["method"] == "Hog::hog" and running["growth"] >= 1e6
    assert "has not been measured on arm64" in told["refused"]
    assert "stopped the compile of Hog::hog" in told["forced"]
    assert re.search(r"Hog::hog .*COMPILE SKIPPED: .*nodes", told["log"])
    assert re.search(r"^State:\s+[RS]", told["status"], re.M)
