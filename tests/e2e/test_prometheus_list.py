"""The list of JVMs that a real Prometheus knows. Stand-ins play only its faults."""

import json
import time

import pytest
from harness import MIB, document, jittop, refusal, wait_for
from harness.java import on_jdks
from harness.prometheus import Exporter, JmxExporter, Micrometer, Prometheus, Served, backfill, jittop_job, page
from harness.web import request

pytestmark = pytest.mark.unhurried

HOSTILE = 'a"b\\c\n\x1b[2J} or vector(1) #.*'
CRITICAL = ("compile-memory", "com.acme.Pricing::applyRules", "critical")
WARNING = ("deopt-storm", "com.acme.Cart::total", "warning")
CONFIGURED = """
[ring uploads]
labels = shard
used = upload_queue_length
capacity = 200
lost = upload_dropped_total

[ring trail]
kind = overwrite
capacity = trail_slots
written = trail_written_total

[saver cache]
wakeups = cache_wakeups_total
writes = cache_writes_total
"""


def counter(name, rate, age=7200, **labels):
    began = time.time() - age
    return name, labels, lambda now: max(0, int((now - began) * rate))


class WithoutSizes(Micrometer):
    def figures(self, uptime):
        return (series for series in super().figures(uptime) if series[0] != "jvm_memory_max_bytes")


def made_up():
    now = time.time()
    pod = {"namespace": "prod", "pod": "shop-7d9f", "container": "app"}
    twice = {"job": "twice", "started": now // 1 - 999}
    collected = [{"exported_job": "pay", "exported_instance": f"pay{n}:80"} for n in (1, 2)]
    uploads = [("upload_queue_length", {"shard": "1"}, 5), ("upload_queue_length", {"shard": "2"}, 199)]
    return [
        Served("web1:7878", pid=1, name="Clear", cpu=3),
        Served("web1:7878", pid=2, name="Critical", verdict="at-fault", alerts=[WARNING, CRITICAL], cpu=0.1),
        Served("web1:7878", pid=3, name="Warned", verdict="at-fault", alerts=[WARNING]),
        Served("web1:7878", pid=4, name="Unopened", verdict=None),
        Served("web1:7878", pid=5, name="Probed", runtime="probe"),
        Served("web2:7878", pid=1, name="Warming", verdict="warming", labels=pod),
        Served("web2:7878", pid=2, name="Idle", cpu=0, labels=pod),
        Served("sidecar:7878", job="sidecar", name="Sidecar", id="same", labels=pod),
        Served("node:7878", job="sidecar", name="Sidecar", id="same", verdict=None),
        Micrometer("calm:8080", labels=pod, cpu=1.5, compile_time=0.02, queued=50),
        Micrometer("full:8080", queued=95),
        JmxExporter("cache:9404", code_cache=0.95, rss=700 * MIB, version="17.0.9"),
        JmxExporter("young:9404", job="young", started=now - 50, cpu=2),
        Micrometer("10.0.0.1:80", job="clusters", labels={"cluster": "eu"}, cpu=1, queued=99),
        Micrometer("10.0.0.1:80", job="clusters", labels={"cluster": "us"}, cpu=2),
        Micrometer("10.0.0.1:80", job="clusters", labels={"cluster": "ap"}, down_since=now - 60),
        Micrometer("collector:8889", job="collector", labels=collected[0], queued=99),
        Micrometer("collector:8889", job="collector", labels=collected[1]),
        Micrometer("twice:80", labels={"team": "twice"}, **twice),
        Micrometer("twice:80", labels={"team": "twice", "service": "shop"}, **{**twice, "job": "again"}),
        Micrometer("down:80", job="absent", down_since=now - 60),
        Micrometer("long-down:80", job="absent", down_since=now - 800),
        Micrometer("late:80", job="absent", gone_since=now - 170),
        Micrometer("removed:80", job="absent", gone_since=now - 400),
        Served("down:7878", job="absent", alerts=[CRITICAL], down_since=now - 60),
        Micrometer(HOSTILE, job="hostile", labels={"application": HOSTILE + "x" * 50000}, queued=99),
        JmxExporter("nan:80", job="hostile", rss=float("nan"), cpu=float("nan")),
        WithoutSizes("blind:80", job="blind"),
        Micrometer("uploads:80", job="own", more=uploads),
        Micrometer("dropping:80", job="own", more=[uploads[0], counter("upload_dropped_total", 3, shard="1")]),
        Micrometer("trail:80", job="own", more=[("trail_slots", {}, 100), counter("trail_written_total", 500)]),
        Micrometer("saver:80", job="own", more=[counter("cache_wakeups_total", 2), counter("cache_writes_total", 1)]),
        Micrometer("began:80", job="own", more=[uploads[0], counter("upload_dropped_total", 3, age=40, shard="1")]),
        Micrometer("quiet:80", job="own", more=[uploads[0], counter("cache_wakeups_total", 0.01)]),
    ]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    directory = tmp_path_factory.mktemp("prometheus")
    backfill(directory, made_up(), past=900, future=120)
    server = Prometheus(directory)
    yield server
    server.end()


def listed(url, selector=None, *arguments):
    """Each target in order, with its row of `targets` as `row`. A selector that leaves one opens it."""
    target = f"{url}#{selector}" if selector else url
    targets = document("snapshot", target, "--pane", "targets", *arguments, status=None)["targets"]
    for each in targets:
        assert each["panes"]["targets"]["rows"], each
        each["row"] = each["panes"]["targets"]["rows"][0]
    return targets


def by(field, targets):
    found = {each["row"][field]: each for each in targets}
    assert len(found) == len(targets)
    return found


def rules(target):
    return sorted(alert["rule"] for alert in target["alerts"])


def test_a_servers_jvms_come_worst_first_with_its_verdicts(shared):
    jvms = by("name", listed(shared.url, "job=jittop"))
    assert list(jvms) == ["Critical", "Warned", "Warming", "Clear", "Idle", "Unopened"]
    worst = jvms["Critical"]
    assert [(alert["rule"], alert["subject"], alert["severity"]) for alert in worst["alerts"]] == [CRITICAL, WARNING]
    assert worst["verdict"] == "at-fault" and "Pricing::applyRules" in worst["summary"]
    wanted = {"pid": 2, "host": "web1:7878", "version": "21.0.5", "cpu": 0.1, "rss": 512 * MIB, "code_cache": 0.25}
    assert wanted.items() <= worst["row"].items() and worst["row"]["access"] == "prometheus"
    assert (jvms["Clear"]["row"]["severity"], jvms["Clear"]["row"]["alerts"]) == ("none", 0)
    unopened = jvms["Unopened"]["row"]
    assert unopened["severity"] is None and unopened["alerts"] is None and "not judged" in unopened["note"]
    assert jvms["Idle"]["row"]["container"] is None  # the pod may be that of a DaemonSet


def test_a_services_figures_have_rates_at_the_first_look(shared):
    jvms = by("host", listed(shared.url, "job=~shop|young"))
    calm, cache = jvms["calm:8080"]["row"], jvms["cache:9404"]["row"]
    assert (calm["cpu"], calm["compile_time"], calm["code_cache"]) == pytest.approx((1.5, 0.02, 0.25), rel=0.01)
    assert 7200 <= calm["uptime"] + 15 < 7400 and calm["container"] == "prod/shop-7d9f/app"
    assert (calm["name"], calm["severity"], calm["rss"]) == ("shop", "none", None)
    assert cache["version"].startswith("17.0.9") and cache["rss"] == 700 * MIB
    assert jvms["young:9404"]["row"]["cpu"] == pytest.approx(2, rel=0.01)
    assert list(jvms)[:2] == ["cache:9404", "full:8080"]


@pytest.mark.parametrize(
    "jvm", [Micrometer("full:8080", queued=95), JmxExporter("cache:9404", code_cache=0.95)], ids=["ring", "heap"]
)
def test_alerts_are_those_of_the_page_itself(shared, stand_in, jvm):
    def told(target):
        return sorted((alert["rule"], alert["subject"], alert["evidence"]) for alert in target["alerts"])

    own = stand_in(lambda handler: handler.reply(page(jvm), **{"Content-Type": "text/plain; version=0.0.4"}))
    [direct] = document("snapshot", f"{own.url}/metrics", "--interval", "100ms")["targets"]
    entry = by("host", listed(shared.url, "job=shop"))[jvm.instance]
    assert told(entry) == told(direct) != []


def test_the_users_levels_and_thresholds_apply(shared, configure):
    configure("[alerts]\nring-full = 40%\ncode-cache = off\n[thresholds]\ntargets.cpu = 140%\n")
    jvms = by("host", listed(shared.url, "job=shop"))
    assert rules(jvms["calm:8080"]) == ["ring-full", "threshold:targets.cpu"] and rules(jvms["cache:9404"]) == []
    assert rules(by("name", listed(shared.url, "job=jittop"))["Clear"]) == ["threshold:targets.cpu"]
    for threshold in ["rings.occupancy = 30%", "rings.used = 30"]:
        configure(f"[thresholds]\n{threshold}\n")
        assert rules(by("host", listed(shared.url, "job=shop"))["calm:8080"]) == [f"threshold:{threshold.split()[0]}"]


def test_the_users_own_mappings_raise_alerts(shared, configure):
    configure(CONFIGURED)
    found = {host: rules(jvm) for host, jvm in by("host", listed(shared.url, "job=own")).items()}
    assert found == {
        "uploads:80": ["ring-full"],
        "dropping:80": ["ring-full"],
        "began:80": ["ring-full"],
        "trail:80": ["ring-retention"],
        "saver:80": ["saver-churn"],
        "quiet:80": [],
    }


def test_a_misspelt_label_does_not_pass_as_no_alert(shared, configure):
    configure(CONFIGURED.replace("labels = shard", "labels = shards"))
    uploads = by("host", listed(shared.url, "job=own"))["uploads:80"]
    assert uploads["row"]["severity"] != "none" and "names the label shards" in uploads["row"]["note"]


def test_one_job_and_instance_can_be_many_jvms(shared):
    jvms = by("host", listed(shared.url, "job=clusters"))
    eu, us, ap = (jvms[f"10.0.0.1:80 cluster={name}"] for name in ("eu", "us", "ap"))
    assert (rules(eu), rules(us), rules(ap)) == (["ring-full"], [], ["metrics-stale"])
    assert (eu["row"]["cpu"], us["row"]["cpu"]) == pytest.approx((1, 2), rel=0.01)
    collected = by("host", listed(shared.url, "job=collector"))
    assert {host: rules(jvm) for host, jvm in collected.items()} == {"pay1:80": ["ring-full"], "pay2:80": []}


def test_a_jvm_that_is_scraped_twice_is_listed_once(shared):
    jvms = by("host", listed(shared.url, "job=~twice|again|sidecar"))
    assert set(jvms) == {"twice:80", "sidecar:7878"}
    service = jvms["twice:80"]
    assert service["row"]["cpu"] == pytest.approx(0.5, rel=0.01)
    assert service["id"] == by("host", listed(shared.url, "job=~twice|shop"))["twice:80"]["id"]
    assert jvms["sidecar:7878"]["row"]["container"] == "prod/shop-7d9f/app"


def test_an_id_names_its_jvm_again_whatever_the_selector_was(shared):
    [narrowed] = listed(shared.url, "cluster=us")
    everyone = {each["id"]: each for each in listed(shared.url)}
    assert everyone[narrowed["id"]]["row"]["host"] == "10.0.0.1:80 cluster=us"
    [again] = listed(shared.url, narrowed["id"])
    assert again["id"] == narrowed["id"]


def test_a_jvm_that_is_no_longer_seen_does_not_look_healthy(shared):
    jvms = by("host", listed(shared.url, "job=absent"))
    causes = {"down:80": "up is 0", "long-down:80": "up is 0", "down:7878": "up is 0", "late:80": "last sample"}
    for host, cause in causes.items():
        jvm = jvms[host]
        assert rules(jvm) == ["metrics-stale"] and cause in jvm["alerts"][0]["message"], host
        assert jvm["panes"]["targets"]["state"] == "stale" and jvm["row"]["cpu"] is None
    assert list(jvms)[-1] == "removed:80" and jvms["removed:80"]["state"] == "gone"


def test_a_jvm_whose_code_cache_is_unknown_is_not_judged(shared):
    blind = by("host", listed(shared.url, "job=~blind|young"))["blind:80"]
    assert blind["row"]["severity"] is None and "not judged" in blind["row"]["note"]
    assert blind["row"]["cpu"] == pytest.approx(0.5, rel=0.01)


def test_hostile_labels_stay_text_and_nan_is_unknown(shared):
    hostile, nan = listed(shared.url, "job=hostile")
    assert hostile["row"]["host"] == HOSTILE and rules(hostile) == ["ring-full"]
    assert hostile["row"]["name"].startswith(HOSTILE) and len(hostile["row"]["name"]) <= 400
    assert nan["row"]["rss"] is None and nan["row"]["cpu"] is None
    assert "\x1b" not in jittop("snapshot", f"{shared.url}#job=hostile", "--pane", "targets").stdout


def test_a_selector_narrows_every_query(shared):
    before = len(shared.queries())
    listed(shared.url, 'job=~"shop|jittop"')
    asked = [query for query in shared.queries()[before:] if "{" in query]
    assert 4 <= len(asked) <= 15 and all('job=~"shop|jittop"' in query for query in asked)


def relay(shared, stand_in, change):
    """A stand-in that has `change(status, body)` spoil the real replies to the queries of a list."""

    def behave(handler):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        reply = request(shared.port, handler.path, handler.body or None, token=None, headers=headers)
        is_of_list = "jittop_target" in handler.path
        status, body = change(reply.body) if is_of_list else (reply.status, reply.body)
        handler.reply(body, status, **{"Content-Type": "application/json"})

    return stand_in(behave)


def test_a_partial_result_does_not_pass_as_whole(shared, stand_in):
    def warn(text):
        return relay(shared, stand_in, lambda body: (200, {**json.loads(body), "warnings": [text]})).url

    jvms = by("name", listed(warn("store eu-1 did not answer"), "job=jittop"))
    assert "eu-1 did not answer" in jvms["Clear"]["row"]["damage"] and jvms["Clear"]["row"]["severity"] is None
    assert jvms["Critical"]["row"]["severity"] == "critical"
    remarked = listed(warn("PromQL info: metric might not be a counter"), "job=jittop")
    assert by("name", remarked)["Clear"]["row"]["severity"] == "none"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda body: (200, body[: len(body) // 2]), "cut short"),
        (lambda _: (503, b"Service Unavailable\n"), "HTTP 503: Service Unavailable"),
        (lambda _: (200, {"hello": 1}), "no result of a query"),
    ],
)
def test_a_bad_reply_is_named(shared, stand_in, change, cause):
    assert cause in refusal("snapshot", relay(shared, stand_in, change).url, "--pane", "targets")


def test_prometheuss_own_refusal_is_passed_on(started, tmp_path):
    backfill(tmp_path, [Served(f"web{n}:7878") for n in range(5)], future=60)
    started.append(server := Prometheus(tmp_path, options=["--query.max-samples=4"]))
    message = refusal("snapshot", server.url, "--pane", "targets")
    assert "HTTP 422" in message and "too many samples" in message


@pytest.mark.slow
def test_suspects_past_the_limit_say_that_they_were_not_judged(started, tmp_path):
    backfill(tmp_path, [Micrometer(f"web{n}:80", queued=99) for n in range(1010)], step=60, past=120, future=120)
    started.append(server := Prometheus(tmp_path))
    jvms = listed(server.url, None, "--timeout", "60s")
    assert [jvm["row"]["severity"] for jvm in jvms] == ["warning"] * 1000 + [None] * 10
    assert "not judged" in jvms[-1]["row"]["note"]


@pytest.mark.slow
def test_scraped_jvms_with_renamed_labels_go_down_and_end(started, tmp_path):
    clashing = {"target": "t", "target_id": "i", "version": "v2", "severity": "low", "pool": "spot", "name": "n"}
    critical = Served("web:7878", labels=clashing, name="Shop", verdict="at-fault", alerts=[CRITICAL])
    brief = Served("web:7878", labels=clashing, name="Batch", pid=7)
    cache = JmxExporter("cache:80", labels=clashing, code_cache=0.95)
    full = Micrometer("full:80", labels=clashing, queued=99)
    started.append(exporter := Exporter([critical, brief, cache, full]))
    started.append(server := Prometheus(tmp_path, [exporter.job()]))
    server.wait_for("up == 1", 3)

    shop, heap, ring, batch = listed(server.url)
    assert (shop["row"]["name"], shop["row"]["version"], shop["row"]["severity"]) == ("Shop", "21.0.5", "critical")
    assert set(rules(heap)) == {"code-cache"} and heap["row"]["version"].startswith("21.0.5")
    assert rules(ring) == ["ring-full"] and "applicationTaskExecutor" in ring["alerts"][0]["subject"]

    full.down_since = 0
    next(iter(exporter.instances.values())).remove(brief)
    server.wait_for("up == 0")
    wait_for(lambda: len(server.query("jittop_target_info")) == 1, "the end of a JVM")
    after = {each["id"]: each for each in listed(server.url)}
    assert rules(after[ring["id"]]) == ["metrics-stale"] and after[batch["id"]]["state"] == "gone"


@on_jdks(21)
@pytest.mark.slow
def test_a_real_servers_jvm_has_its_own_figures_and_id(jvm, serve, configure, started, tmp_path, jdk):
    configure("[alerts]\ncode-cache = 0.1%\n")
    server = serve(jvm(jdk, "Idle"), "--interval", "200ms")
    started.append(prometheus := Prometheus(tmp_path / "prometheus", [jittop_job(server)]))
    prometheus.wait_for('jittop_verdict and on() jittop_alert_firing{rule="code-cache"}')
    [direct] = listed(server.url, None, *server.login)
    [entry] = listed(prometheus.url)
    assert entry["id"] == direct["id"] and set(rules(entry)) == {"code-cache"}
    for column in ("pid", "name", "version", "memory_limit"):
        assert entry["row"][column] == direct["row"][column], column
    assert entry["row"]["rss"] == pytest.approx(direct["row"]["rss"], rel=0.2)
