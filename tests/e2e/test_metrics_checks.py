"""`check` on a page or a real Prometheus, while what it watches restarts, fills up or goes away."""

import json
import subprocess
import time

import pytest
from harness import JITTOP, wait_for
from harness.prometheus import Exporter, Micrometer, Prometheus, page


@pytest.fixture
def check():
    running = []

    def start(url, seconds):
        command = [JITTOP, "check", url, "--for", f"{seconds}s", "--interval", "200ms", "--format", "json"]
        running.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"))
        return running[-1]

    yield start
    for process in running:
        process.kill()
        process.wait()


def outcome(process):
    output, messages = process.communicate(timeout=90)
    return process.returncode, json.loads(output)["targets"], messages


def rules(target):
    return [alert["rule"] for alert in target["alerts"]]


def test_a_page_that_falls_silent_does_not_pass(stand_in, check):
    jvm = Micrometer("shop:80")
    server = stand_in(lambda handler: handler.reply(page(jvm)) if len(server.seen) < 3 else handler.reply(status=503))
    status, _, messages = outcome(check(server.url + "/metrics", 1))
    assert status == 1 and "could not read" in messages and "503" in messages


def test_a_restart_ends_the_earlier_run_and_keeps_its_alert(stand_in, check):
    first, second = Micrometer("shop:80", queued=99), Micrometer("shop:80", started=time.time() // 1)
    server = stand_in(lambda handler: handler.reply(page(first if len(server.seen) < 2 else second)))
    status, (old, new), _ = outcome(check(server.url + "/metrics", 2))
    assert (status, old["state"], rules(old), new["state"], rules(new)) == (3, "gone", ["ring-full"], "live", [])


@pytest.fixture
def scraped(started, tmp_path):
    jvms = [Micrometer("one:80", job="one"), Micrometer("two:80", job="two")]
    started.append(exporter := Exporter(jvms))
    started.append(server := Prometheus(tmp_path, [exporter.job()]))
    server.wait_for("count_over_time(jvm_info[1m]) > 1", 2)
    return server, jvms


def wait_to_be_asked(server, text):
    wait_for(lambda: any(text in query for query in server.queries()), "jittop's queries")


@pytest.mark.slow
def test_the_one_jvm_of_a_selector_is_followed_across_a_restart(scraped, check):
    server, (jvm, _) = scraped
    process = check(f"{server.url}#job=one", 10)
    wait_to_be_asked(server, "[300s]")
    jvm.started, jvm.queued = time.time() // 1, 100
    status, (old, new), _ = outcome(process)
    assert (status, old["state"], rules(old), rules(new)) == (3, "gone", [], ["ring-full"])


@pytest.mark.slow
def test_a_check_sees_what_happens_after_its_first_list(scraped, check):
    server, (jvm, _) = scraped
    process = check(server.url, 10)
    wait_to_be_asked(server, "executor_queued_tasks")
    jvm.queued = 100
    status, targets, _ = outcome(process)
    assert (status, sorted(map(rules, targets))) == (3, [[], ["ring-full"]])


@pytest.mark.slow
def test_the_one_jvm_does_not_pass_once_prometheus_is_gone(scraped, check):
    server, _ = scraped
    process = check(f"{server.url}#job=one", 8)
    wait_to_be_asked(server, "[300s]")
    server.end()
    status, _, messages = outcome(process)
    assert status == 1 and "cannot connect" in messages
