"""Sections of the configuration that map a service's own metrics to rings and savers."""

import time

import pytest
from harness import document, jittop, refusal, rows
from harness.prometheus import Prometheus

SECTIONS = """\
[ring jobs]
label = queue
capacity = jobs_capacity
used = jobs_length
written = jobs_total
lost = jobs_dropped_total{why!="cancelled"}

[saver index]
wakeups = flusher_wakeups_total
writes = flusher_writes_total
"""


def service(stand_in, queue="mail", length=10, wakeups_a_second=0):
    started = time.monotonic()

    def serve(handler):
        seconds = time.monotonic() - started
        page = f"""\
jobs_capacity 100
jobs_length{{queue="{queue}"}} {length}
jobs_length{{queue="sms"}} 1
jobs_length{{shard="",queue="sms"}} 50
jobs_total{{queue="{queue}"}} {int(seconds * 1000)}
jobs_dropped_total{{queue="sms",why="cancelled"}} {int(seconds * 1000)}
jobs_dropped_total{{queue="sms",why="full"}} 3
flusher_wakeups_total {20 + int(seconds * wakeups_a_second)}
flusher_writes_total 5
"""
        handler.reply(page.encode(), **{"Content-Type": "text/plain; version=0.0.4"})

    return stand_in(serve).url + "/metrics"


def test_a_real_go_service_gets_both_panes(configure, started, tmp_path):
    prometheus = Prometheus(tmp_path / "prometheus")
    started.append(prometheus)
    configure("""
        [ring alerts]
        capacity = prometheus_notifications_queue_capacity
        used = prometheus_notifications_queue_length
        lost = prometheus_notifications_dropped_total
        [saver compactor]
        wakeups = prometheus_tsdb_compactions_triggered_total
        writes = prometheus_tsdb_compactions_total
        skipped = prometheus_tsdb_compactions_skipped_total
    """)
    [target] = document("snapshot", f"{prometheus.url}/metrics")["targets"]
    panes = target["panes"]
    [ring], [saver], [process] = (panes[name]["rows"] for name in ("rings", "savers", "targets"))
    assert (ring["name"], ring["capacity"], ring["used"], ring["lost"]) == ("alerts", 10000, 0, 0)
    assert (saver["name"], saver["writes"], saver["skipped_writes"]) == ("compactor", 0, 0)
    assert process["version"].startswith("go1.") and process["rss"] > 1 << 20
    assert panes["codecache"]["state"] == "unavailable"


def test_mapped_rows_raise_alerts_and_pass_thresholds(configure, stand_in):
    configure(SECTIONS + "[thresholds]\nrings.lost = 2\n")
    url = service(stand_in, length=95, wakeups_a_second=50)
    [target] = document("check", url, "--for", "3s", "--interval", "200ms", status=3)["targets"]
    raised = {(alert["rule"], alert["subject"]) for alert in target["alerts"]}
    assert {("ring-full", "jobs mail"), ("saver-churn", "index")} < raised
    assert {subject for _, subject in raised} == {"jobs mail", "jobs sms", "index"}
    assert target["verdict"] == "at-fault" and "JIT" not in target["summary"]


@pytest.mark.parametrize(
    "text",
    [
        SECTIONS,
        "\ufeff" + SECTIONS.replace("\n", "\r\n"),
        SECTIONS.replace("[ring jobs]", '[Ring "Jobs"]').replace("used =", "  USED:").replace("label", "Labels"),
        SECTIONS.replace("jobs_capacity", "100  # its size").replace('"cancelled"', "'cancelled'"),
    ],
    ids=["clean", "windows", "case", "number"],
)
def test_a_section_reads_as_people_save_it(configure, stand_in, text):
    configure(text)
    mail, sms = rows(service(stand_in), "rings", "--interval", "50ms")
    assert (mail["name"], mail["occupancy"], mail["lost"]) == ("jobs mail", 0.1, None)
    assert (sms["name"], sms["capacity"], sms["lost"], sms["rate"]) == ("jobs sms", 100, 3, None)
    assert sms["used"] == 1, "a series that is repeated counts once"
    assert mail["rate"] > 0


def test_a_bad_section_is_refused_with_its_place(configure):
    configure("[ring jobs]\nused = rate(jobs_total[5m])\n")
    assert "config.ini:2: cannot follow '(jobs_total[5m])'" in refusal("list", status=2)
    configure("[ring jobs]\ncapacity = 5\n")
    assert "config.ini: [ring jobs] needs `used`" in refusal("list", status=2)


def test_a_label_stays_text(configure, stand_in):
    configure(SECTIONS)
    url = service(stand_in, queue='\x1b[2J\\n=\\"x')
    assert rows(url, "rings", "--interval", "50ms")[0]["name"] == 'jobs \x1b[2J\n="x'
    text = jittop("snapshot", url, "--pane", "rings", "--interval", "50ms").stdout
    assert "\x1b" not in text and '="x' in text


@pytest.mark.slow
def test_a_page_is_recorded_and_served(configure, serve, stand_in, tmp_path):
    configure(SECTIONS)
    url = service(stand_in, length=95)
    jittop("record", url, "-o", tmp_path / "jobs.jittop", "--for", "1s", "--interval", "200ms")
    assert rows(tmp_path / "jobs.jittop", "rings")[0]["occupancy"] == 0.95
    server = serve(url)
    assert rows(server.url, "rings", *server.login)[0]["occupancy"] == 0.95
