"""The console and the commands on a real Prometheus that knows many JVMs."""

import csv
import re
import time

import pytest
from harness import document, jittop, refusal, wait_for
from harness.prometheus import JmxExporter, Micrometer, Prometheus, Served, backfill, page
from harness.web import TOKEN

pytestmark = pytest.mark.unhurried

PRICING = ("compile-memory", "com.acme.Pricing::applyRules", "critical")
FULL_QUEUES = 60
TOTAL = 104
COUNTS = f"{TOTAL} JVMs: 1 critical, 61 warning, 1 not judged, 41 with no alert"
BRIEFLY = ("--for", "100ms")


def made_up():
    pod = {"namespace": "prod", "pod": "shop-7d9f8c6b5d-x2k4q", "container": "app"}
    yield Served("10.0.0.1:7878", id="pricing", labels=pod, verdict="at-fault", alerts=[PRICING])
    yield Served("10.0.0.2:7878", id="idle", name="com.acme.Idle", verdict=None, labels={"tier": "quiet"})
    yield Served("10.0.0.3:7878", id="cart", name="com.acme.Cart", labels={"tier": "quiet"})
    yield Micrometer("10.0.0.4:8080", job="down", down_since=time.time() - 100)
    for number in range(FULL_QUEUES):
        yield Micrometer(f"10.0.1.{number}:8080", job="mail", queued=100)
    for number in range(40):
        yield JmxExporter(f"10.0.2.{number}:9404", job="batch", cpu=1 + number / 100)


def serve_full_queue(stand_in):
    """The URL of a service's page."""
    shop = Micrometer("shop:8080", queued=100)
    service = stand_in(lambda handler: handler.reply(page(shop), **{"Content-Type": "text/plain; version=0.0.4"}))
    return f"http://127.0.0.1:{service.server_port}/metrics"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    directory = tmp_path_factory.mktemp("fleet")
    backfill(directory, made_up(), step=30, future=1200)
    server = Prometheus(directory)
    yield server.url
    server.end()


def test_the_console_lists_the_worst_first_and_opens_one(url, terminal):
    console = terminal(80, 24).start(url).expect(COUNTS)
    assert re.match(r">!shop-7d9f8c6b5d-x2k4q +at-fault +critical +compile-memory +\S*Shop$", console.selected())
    console.press("a").expect("Alerts of com.acme.Shop .* in prod/shop-7d9f8c6b5d-x2k4q/app")
    console.press("a", "/").type("10.0.1.7:").press("Enter").expect(f"1 of {TOTAL} rows")
    assert re.match(r">!10.0.1.7:8080 +unknown +warning +1 +ring-full .* mail$", console.selected())

    console.press("Enter").expect(r"\[v overview\] 6 rings").expect("61 other JVMs have alerts")
    assert "memstat" not in console.screen()
    console.press("6").expect("applicationT")
    assert not re.search("ceiling|stop|trace", console.screen().splitlines()[-1])
    console.press("X").expect("Prometheus can only be read")
    console.press("1").expect(COUNTS).escape("filter 10")
    assert "10.0.1.7:8080" in console.selected()
    console.quit()


def test_a_metrics_page_offers_no_key_that_changes_it(stand_in, terminal):
    console = terminal(80, 24).start(serve_full_queue(stand_in), "--interval", "100ms").expect("ring-full")
    console.press("6").expect(r"\[6 rings\]")
    assert not re.search("memstat|ceiling|stop|trace| on 127", console.screen())
    console.press("c").expect("Metrics can only be read")


@pytest.mark.slow
def test_nothing_stays_clear_once_prometheus_is_gone(tmp_path, started, terminal):
    backfill(tmp_path, [Served("a:7878", verdict="at-fault", alerts=[PRICING]), Served("b:7878")])
    started.append(Prometheus(tmp_path))
    console = terminal(80, 24).start(started[0].url).expect("2 JVMs: 1 critical, 1 with no alert")
    started.pop().end()
    console.expect("2 JVMs, stale: 1 critical, 1 not judged", timeout=60).expect("NO CONNECTION")
    assert "clear" not in console.screen() and "compile-memory" in console.selected()


def test_list_and_snapshot_print_one_table_worst_first(url):
    listed = jittop("list", url)
    lines = listed.stdout.splitlines()
    assert len(lines) == 1 + TOTAL and "compile-memory" in lines[1] and "not judged" in lines[-1]
    assert "USER" not in lines[0] and COUNTS in listed.stderr

    text = jittop("snapshot", url).stdout
    assert text.startswith(COUNTS) and f"targets, 20 of {TOTAL} rows" in text
    assert "URL#ID" in refusal("snapshot", url, "--pane", "rings")
    assert "but a URL" in refusal("list", "1", status=2)


def test_a_query_goes_across_the_jvms(url):
    query = ["--pane", "targets", "--filter", "name=batch", "--sort", "cpu", "--top", "2"]
    busiest = ["10.0.2.39:9404", "10.0.2.38:9404"]
    assert [target["host"] for target in document("snapshot", url, *query)["targets"]] == busiest
    table = csv.DictReader(jittop("snapshot", url, *query, "--format", "csv").stdout.splitlines())
    assert [(row["host"], row["severity"], row["alerts"]) for row in table] == [(host, "none", "0") for host in busiest]


def test_check_tells_of_the_worst_and_counts_the_rest(url):
    lines = jittop("check", url, *BRIEFLY, status=3).stdout.splitlines()
    assert lines[0] == "com.acme.Shop (pid 4242) in prod/shop-7d9f8c6b5d-x2k4q/app on 10.0.0.1:7878: 1 alert"
    assert "and 12 more with alerts; --format csv prints all" in lines
    assert f"warning ring-full: {FULL_QUEUES} JVMs" in lines
    assert lines[-1] == f"{COUNTS} (40 of them with the verdict unknown)"
    table = csv.DictReader(jittop("check", url, *BRIEFLY, "--format", "csv", status=3).stdout.splitlines())
    assert len({row["target"] for row in table}) == 62


def test_check_does_not_pass_what_was_not_judged(url):
    assert jittop("check", f"{url}#tier=quiet", *BRIEFLY).stdout == "2 JVMs: 1 not judged, 1 with no alert\n"
    for fragment in ("target_id=idle", "idle"):
        result = jittop("check", f"{url}#{fragment}", *BRIEFLY, status=1)
        assert "no alert" not in result.stdout and "com.acme.Idle" in result.stderr


@pytest.mark.parametrize(
    "form", ["text", *(pytest.param(each, marks=pytest.mark.slow) for each in ("markdown", "html"))]
)
def test_a_report_sums_up_and_tells_of_ten_in_full(url, form):
    report = jittop("report", url, *BRIEFLY, "--format", form, status=3).stdout
    assert COUNTS in report and "And 13 more" in report and "applyRules" in report
    assert report.count("When the alerts fired") == 10


@pytest.mark.slow
def test_json_has_every_jvm_and_can_be_read_back(url, tmp_path, serve):
    for command in ("check", "report"):
        targets = document(command, url, *BRIEFLY, status=3)["targets"]
        assert len(targets) == TOTAL and targets[0]["verdict"] == "at-fault"
        assert all(target["open"] is False for target in targets)
        assert targets[-1].get("verdict", "unknown") == "unknown"
    saved = tmp_path / "fleet.json"
    saved.write_text(jittop("snapshot", url, "--format", "json").stdout)
    assert COUNTS in jittop("check", saved, status=3).stdout
    server = serve(saved)
    wait_for(lambda: len(server.json("/v1/snapshot?pane=targets")["targets"]) == TOTAL, "the file's JVMs")


def test_what_needs_one_jvm_refuses_a_list(url, tmp_path):
    assert f"only lists JVMs ({TOTAL})" in refusal("record", url, "--output", tmp_path / "all.jittop")
    assert not (tmp_path / "all.jittop").exists()
    assert f"matches {TOTAL} targets" in refusal("ceiling", "set", url, "a.B::c", "--exclude")
    assert "cart  com.acme.Cart (pid 4242) on 10.0.0.3" in refusal("ceiling", "list", f"{url}#tier=quiet")
    (tmp_path / "token").write_text(TOKEN)
    served = jittop("serve", url, "--listen", "127.0.0.1:0", "--token-file", tmp_path / "token", status=1)
    assert "cannot serve the JVMs of a Prometheus" in served.stderr


@pytest.mark.slow
def test_one_jvm_of_a_list_can_be_recorded(url, tmp_path):
    its_id = jittop("list", f"{url}#instance=10.0.1.7:8080").stdout.splitlines()[1].split()[0]
    jittop("record", f"{url}#{its_id}", "--output", tmp_path / "one.jittop", "--for", "2s")
    assert "ring-full" in jittop("check", tmp_path / "one.jittop", status=3).stdout


def test_serve_passes_on_a_metrics_page_and_leaves_out_a_prometheus(url, serve, stand_in):
    server = serve(serve_full_queue(stand_in), url, "--interval", "100ms")
    wait_for(lambda: "whose JVMs are left out" in server.output(), "the refusal")
    wait_for(lambda: b'rule="ring-full"' in server.request("/metrics").body, "the page's alert")
    [target] = document("list", server.url, *server.login)["targets"]
    assert target["panes"]["targets"]["rows"][0]["access"] == "metrics"
