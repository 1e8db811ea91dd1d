"""Real services, through the metrics that they publish."""

import json
import time

import pytest
from harness import Stream, document, jittop, refusal, rows, wait_for
from harness.java import any_jdk, on_jdks
from harness.services import QUICK_START, Shop, build_shop, jmx_exporter, opentelemetry
from harness.web import free_port, request


@pytest.fixture(scope="session")
def shop_classes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("shop")
    build_shop(directory)
    return directory


@pytest.fixture
def shop(started, shop_classes, tmp_path):
    def start(*flags, **options):
        started.append(Shop(any_jdk(17), shop_classes, tmp_path / f"shop{len(started)}.log", *flags, **options))
        return started[-1]

    return start


def code_heaps(target, *options):
    return {row["heap"]: row for row in rows(target, "codecache", *options)}


def assert_same_code_heaps(url, target):
    """A page is read between two attaches. Reading it compiles code, and the JVM may free some, so a round can fail."""

    def agree():
        before = code_heaps(target, *by_attach)
        served = code_heaps(url)
        after = code_heaps(target, *by_attach)
        assert {name: row["size"] for name, row in served.items()} == {name: row["size"] for name, row in after.items()}
        used[:] = [[heaps[name]["used"] // 1024 for heaps in (before, served, after)] for name in served]
        return all(least <= told <= most for least, told, most in used)

    by_attach = ["--no-memory"] if target.release > 8 else []  # JDK 8 has no command for them
    used = []
    wait_for(agree, lambda: f"the kilobytes before, on the page and after to be in order: {used}", timeout=30)


def ring(url, name):
    (found,) = [row for row in rows(url, "rings") if name in row["name"]]
    return found["used"], found["capacity"], found["occupancy"]


def firing(url):
    result = jittop("check", url, "--for", "0s", "--format", "json", status=None)
    (target,) = json.loads(result.stdout)["targets"]
    return [(alert["rule"], alert["subject"]) for alert in target["alerts"]]


def test_spring_boot_gives_its_code_heaps_and_queues(shop):
    service = shop(*QUICK_START)
    url = f"{service.url}/actuator/prometheus"
    assert_same_code_heaps(url, service)

    (found,) = document("snapshot", service.url)["targets"]
    assert (found["host"], found["version"].split(".")[0]) == (f"127.0.0.1:{service.port}", str(service.release))
    assert "shop" in found["name"].lower()
    assert found["panes"]["targets"]["rows"][0]["uptime"] > 0

    service.occupy("orders", 1 + 20)
    service.occupy("mail", 1 + 3000)
    service.occupy("connections", 2)
    assert ring(url, "orders") == (20, 50, 0.4)
    assert ring(url, "mail") == (3000, None, None)
    assert ring(url, "stock") == (2, 8, 0.25)
    assert firing(url) == []

    service.occupy("orders", 30)
    ((rule, subject),) = firing(url)
    assert rule == "ring-full" and "orders" in subject

    wrong = refusal("snapshot", f"{service.url}/actuator/metrics")
    assert "/actuator/metrics answered HTTP 404" in wrong and request(service.port, "/actuator/metrics").status == 404
    assert "/greeting answered HTTP 200 with text that is not" in refusal("snapshot", f"{service.url}/greeting")
    assert "/actuator/health answered HTTP 200 with JSON" in refusal("snapshot", f"{service.url}/actuator/health")


@pytest.mark.slow
def test_spring_boot_is_followed_across_a_restart(shop, terminal):
    service = shop()
    assert len(code_heaps(f"{service.url}/actuator")) == 3
    assert_same_code_heaps(f"{service.url}/actuator/prometheus/", service)
    service.occupy("orders", 1 + 37)
    screen = terminal(140, 30).start(service.url, "--pane", "rings").expect(r"74%.*orders")
    with Stream(service.url, "--pane", "targets", interval="500ms", seconds=180) as stream:
        first = stream.last["id"]
        service.end()
        screen.expect("NO CONNECTION")
        restarted = time.monotonic()
        shop(*QUICK_START, port=service.port).occupy("orders", 1 + 11)
        (row,) = next(sample for sample in stream if sample["id"] != first)["panes"]["targets"]["rows"]
        assert row["uptime"] < time.monotonic() - restarted and row["cpu"] is None
    screen.expect(r"22%.*orders").expect_no("74%|NO CONNECTION").quit()


@pytest.mark.slow
def test_spring_boot_that_hides_its_page_is_told_how_to_show_it(shop):
    service = shop(*QUICK_START, settings={"management.endpoints.web.exposure.include": "health"})
    for path in ["", "/actuator/prometheus"]:
        message = refusal("snapshot", service.url + path)
        assert f"{service.url}{path} answered HTTP 404" in message and "exposure.include=prometheus" in message


@on_jdks(8, 17, 25, quick=25)
@pytest.mark.parametrize("version", ["1.0.1", pytest.param("0.20.0", marks=pytest.mark.slow)])
def test_the_jmx_exporter_gives_the_code_heaps(jvm, jdk, version, tmp_path):
    port = free_port()
    target = jvm(jdk, "Idle", jmx_exporter(tmp_path, port, version))
    url = f"http://127.0.0.1:{port}"
    assert_same_code_heaps(f"{url}/metrics", target)
    (row,) = rows(url, "targets")
    assert row["version"].removeprefix("1.").split(".")[0] == str(jdk)
    assert 0 < row["rss"] <= target.peak_rss() * 1.1 and row["cpu"] >= 0
    wait_for(lambda: rows(url, "targets")[0]["uptime"] > 0, "a whole second of uptime")
    assert "jittop serve" in refusal("ceiling", "set", url, "a.B::c", "--exclude")


@pytest.mark.slow
def test_opentelemetry_gives_the_code_heaps(jvm):
    port = free_port()
    target = jvm(any_jdk(), "Idle", *opentelemetry(port, "till"))
    url = f"http://127.0.0.1:{port}"
    assert_same_code_heaps(url, target)
    (found,) = document("snapshot", f"{url}/metrics")["targets"]
    assert (found["name"], found["pid"], found["version"].split(".")[0]) == ("till", target.pid, str(target.release))
