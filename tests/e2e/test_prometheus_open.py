"""Opening a JVM from Prometheus's list: at its own server where the configuration names that, else from the series."""

import re
import time
from types import SimpleNamespace

import pytest
from harness import MIB, Stream, document, jittop, refusal, rows, wait_for
from harness.java import any_jdk
from harness.prometheus import Exporter, Micrometer, Prometheus, Served, backfill, jittop_job
from harness.web import StandIn, request

pytestmark = pytest.mark.unhurried

RING = "applicationTaskExecutor"


def as_server(handler):
    """Answers as a `jittop serve` with one JVM, whose id is `live`."""
    memstat = {"state": "ok", "rows": [{"key": "1", "method": "from.Its::server", "peak": MIB}]}
    targets = {"state": "ok", "rows": [{"key": "live", "name": "Named", "pid": 7}]}
    target = {"id": "live", "name": "Named", "runtime": "hotspot", "panes": {"targets": targets, "memstat": memstat}}
    handler.reply({"schema": 1, "targets": [target]})


def hang(handler):
    handler.server.ended.wait()


def relay_to(port):
    def relay(handler):
        headers = {"Content-Type": handler.headers.get("Content-Type", "text/plain")}
        reply = request(port, handler.path, handler.body or None, token=None, headers=headers)
        handler.reply(reply.body, reply.status, **{"Content-Type": reply.getheader("Content-Type", "text/plain")})

    return relay


def made_up_jvms(named, stranger):
    who = {"target": "Stormy", "pid": "9", "target_id": "stormy"}
    storm = {**who, "method": 'a.B::"c"', "exported_instance": "engine 1"}
    series = [
        ("jittop_deopts_recompiles_total", storm, 40),
        ("jittop_deopts_recompiles_total", {**who, "method": "a.B::calm"}, 2),
        ("jittop_pane_rows", {**who, "pane": "deopts"}, 340),
        ("jittop_pane_rows", {**who, "pane": "memstat"}, 0),
        ("jittop_pane_up", {**who, "pane": "memory"}, 0),
    ]
    alerts = [("deopt-storm", 'a.B::"c"', "critical")]
    return [
        Served(named, name="Named", pid=7, id="live"),
        Served(named, name="Mislabelled", pid=8, id="Nam"),
        Served(stranger, name="Stormy", pid=9, id="stormy", verdict="at-fault", alerts=alerts, more=series),
        Served(f"{named}@{stranger}", name="Crafted", id="crafted"),
        Served("127.0.0.1", name="Portless", id="portless"),
        Served("closed:7878", name="Unopened", id="unopened", verdict=None),
        Micrometer("full:8080", job="orders", labels={"team": "a, b", "name": "clashes"}, queued=95),
        Micrometer("again:8080", job="restarted", queued=99, gone_since=time.time() - 100),
        Micrometer("again:8080", job="restarted", queued=3, started=time.time() // 1 - 90),
        Micrometer("late:8080", job="billing", down_since=time.time() - 120),
    ]


@pytest.fixture(scope="module")
def running_fleet(tmp_path_factory):
    directory = tmp_path_factory.mktemp("fleet")
    named, stranger = StandIn(as_server), StandIn(as_server)
    backfill(directory, made_up_jvms(*(each.url.removeprefix("http://") for each in (named, stranger))), future=1200)
    prometheus = Prometheus(directory)
    front = StandIn(None)
    yield SimpleNamespace(named=named, stranger=stranger, front=front, port=prometheus.port, url=front.url)
    for each in (front, prometheus, named, stranger):
        each.end()


@pytest.fixture
def fleet(running_fleet):
    """A real Prometheus behind `front`, which records. Its labels have the addresses of `named` and `stranger`."""
    running_fleet.front.behave = relay_to(running_fleet.port)
    running_fleet.named.behave = as_server
    for each in (running_fleet.front, running_fleet.named, running_fleet.stranger):
        each.seen.clear()
    yield running_fleet
    assert running_fleet.stranger.seen == [], "an address that only a label gives was contacted"


@pytest.fixture
def secret(tmp_path):
    def write(token):
        (tmp_path / token).write_text(token)
        return tmp_path / token

    return write


def target(url, *arguments, **options):
    (only,) = document("snapshot", url, *arguments, **options)["targets"]
    return only


def note(found):
    (row,) = (row for row in found["panes"]["overview"]["rows"] if row["rule"] == "second-hand")
    return f"{row['evidence']}; {row['advice']}"


def values_of(header, server):
    return {value for seen in server.seen for value in seen.headers.get_all(header, [None])}


def select(screen, name):
    screen.press("1", "/", "C-u").type(name).press("Enter")
    return screen.expect(f"filter {name}: 1 of").expect(f"^>.*{name}")


@pytest.fixture
def two_servers(jvm, serve, started, configure, tmp_path):
    """A real Prometheus that scrapes two real servers, which the configuration names."""
    idle, other = jvm(any_jdk(), "Idle"), jvm(any_jdk(), "Hog")
    servers = [serve(each, "--allow-changes", "--interval", "250ms") for each in (idle, other)]
    configure(f"[group web]\ntargets = {servers[0].url} {servers[1].url}\ntoken-file = {tmp_path}/token\n")
    prometheus = Prometheus(tmp_path / "prometheus", [jittop_job(*servers)])
    started.append(prometheus)
    prometheus.wait_for("jittop_verdict", 2)
    return SimpleNamespace(url=prometheus.url, prometheus=prometheus, servers=servers, idle=idle, other=other)


def test_a_prometheus_shows_two_servers_in_one_console_and_a_ceiling_is_set_on_one(two_servers, terminal):
    url, idle, other = two_servers.url, two_servers.idle, two_servers.other
    screen = terminal(80, 24).start(url).expect(r"\[1 targets\]").expect("Idle").expect("Hog")
    select(screen, "Idle").press("Enter").expect(r"\[v overview\]").press("0").expect("No ceiling is in force")
    screen.press("c").type("15000n a.B::c").press("Enter").expect("y confirms").press("y").expect("Done: set a")
    screen.expect(r"nodes +15.*a.B::c")
    assert re.search(r"matching: .*a/B\.c\n[\s\S]*?MaxNodeLimit:15000", idle.directives())
    select(screen, "Hog").quit().expect("1 ceiling stays in force")

    assert "d.E::f" in jittop("ceiling", "set", f"{url}#hog", "d.E::f", "--exclude").stdout
    directives = other.directives()
    assert "d/E.f" in directives and "a/B.c" not in directives
    assert "matches 2 targets" in refusal("ceiling", "clear", url)


@pytest.mark.slow
def test_a_trace_outlives_prometheus_and_is_switched_off_on_exit(two_servers, terminal):
    idle = two_servers.idle
    screen = terminal().start(two_servers.url, "--trace").expect("Idle")
    select(screen, "Idle").press("Enter")
    wait_for(lambda: "jittop" in idle.jcmd("VM.log", "list"), "the trace")
    two_servers.prometheus.end()
    select(screen, "Hog").expect("NO CONNECTION")
    select(screen, "Idle").expect_no("NO CONNECTION").quit()
    assert "jittop" not in idle.jcmd("VM.log", "list")
    assert "no client is left" not in two_servers.servers[0].output()


@pytest.mark.slow
def test_rebuilt_panes_equal_the_servers(two_servers, configure):
    server = two_servers.servers[0]
    jittop("ceiling", "set", f"{two_servers.url}#Idle", "a.B::c", "--nodes", "15000")
    two_servers.prometheus.wait_for("jittop_ceilings_value")
    configure("")
    rebuilt = target(f"{two_servers.url}#Idle")["panes"]
    own = target(server.url, *server.login)["panes"]
    for name, columns in {"codecache": ("heap", "size"), "ceilings": ("pattern", "kind", "value", "compiler")}.items():
        one, other = (
            {tuple(row[column] for column in columns) for row in each[name]["rows"]} for each in (rebuilt, own)
        )
        assert one == other and one


@pytest.mark.slow
def test_an_opened_jvm_that_ends_is_gone(two_servers, terminal):
    screen = terminal().start(f"{two_servers.url}#Idle").expect(r"\[v overview\]").expect("RSS")
    two_servers.idle.end()
    screen.expect("GONE since").quit()


def test_each_side_gets_only_its_own_credentials(fleet, configure, secret):
    configure(
        "[remote]\nheader = X-All: yes\n"
        f"[group web]\ntargets = {fleet.named.url}\ntoken-file = {secret('for-web')}\nheader = X-Web: yes\n"
    )
    own = ["--token-file", secret("for-prometheus"), "--header", "X-Tenant: 1"]
    assert len(document("snapshot", f"{fleet.url}#job=jittop", *own)["targets"]) == 6
    target(f"{fleet.url}#target=Named", "--pane", "targets", *own)
    assert fleet.named.seen == [], "nobody has opened it"
    assert rows(f"{fleet.url}#Named", "memstat", *own)[0]["method"] == "from.Its::server"
    assert "does not name its server" in note(target(f"{fleet.url}#Stormy", "--pane", "overview", *own))
    assert "not the HOST:PORT" in note(target(f"{fleet.url}#Crafted", *own))

    headers = ("Authorization", "X-Tenant", "X-Web", "X-All")
    assert [values_of(name, fleet.front) for name in headers] == [{"Bearer for-prometheus"}, {"1"}, {None}, {"yes"}]
    assert [values_of(name, fleet.named) for name in headers] == [{"Bearer for-web"}, {None}, {"yes"}, {"yes"}]


@pytest.mark.parametrize("way", ["option", *(pytest.param(way, marks=pytest.mark.slow) for way in ("group", "url"))])
def test_a_server_without_credentials_does_not_inherit_those_of_prometheus(fleet, configure, secret, way):
    token = secret("for-prometheus")
    picked = f"{fleet.url}#Named"
    configure(f"[group web]\ntargets = {fleet.named.url}\n[group all]\ntargets = {picked}\ntoken-file = {token}\n")
    arguments = {"option": [picked, "--token-file", token], "group": ["@all"], "url": [picked.replace("//", "//a:b@")]}
    jittop("snapshot", *arguments[way], "--pane", "memstat")
    assert None not in values_of("Authorization", fleet.front)
    assert values_of("Authorization", fleet.named) == {None}


def test_a_label_that_is_no_id_neither_opens_nor_changes_another_jvm(fleet, configure):
    configure(f"[group web]\ntargets = {fleet.named.url}\n")
    picked = f"{fleet.url}#Mislabelled"
    assert "no target with the id" in note(target(picked, "--pane", "overview"))
    assert "no target with the id" in refusal("ceiling", "set", picked, "a.B::c", "--exclude")
    assert all(seen.command == "GET" and "attach=no" in seen.path for seen in fleet.named.seen)


@pytest.mark.slow
def test_a_label_without_a_port_needs_just_one_url_of_its_host(fleet, configure):
    picked = f"{fleet.url}#Portless"
    configure(f"[group web]\ntargets = {fleet.named.url} {fleet.stranger.url}\n")
    assert "in the configuration fit the instance" in note(target(picked, "--pane", "overview"))
    assert fleet.named.seen == []
    configure(
        f"[group web]\ntargets = {fleet.url} {fleet.named.url.upper()}/#7\n[group too]\ntargets = {fleet.named.url}"
    )
    target(picked, "--pane", "overview")
    assert "target=portless" in fleet.named.seen[0].path


def test_without_its_server_the_panes_are_rebuilt_from_the_series(fleet):
    found = target(f"{fleet.url}#stormy", status=1)
    panes = found["panes"]
    assert found["verdict"] == "at-fault" and f"targets = {fleet.stranger.url}" in note(found)
    storms = {(row["method"], row["instance"], row["count"]) for row in panes["deopts"]["rows"]}
    assert storms == {('a.B::"c"', "engine 1", 40), ("a.B::calm", None, 2)}
    assert re.search(r"scraped \S+ ago; only the top 2 of 340 rows", panes["deopts"]["partial"])
    assert sum(row["size"] for row in panes["codecache"]["rows"]) == 240 * MIB
    assert (panes["memstat"]["state"], panes["memstat"]["rows"]) == ("ok", [])
    assert "could not read" in panes["memory"]["reason"] and "[group NAME]" in panes["methods"]["reason"]
    assert "scraped" in panes["overview"]["partial"]
    first = panes["overview"]["rows"][0]
    assert (first["rule"], first["pane"]) == ("deopt-storm", "deopts")
    assert "[group NAME]" in refusal("ceiling", "set", f"{fleet.url}#stormy", "a.B::c", "--exclude")


@pytest.mark.slow
def test_a_threshold_applies_to_rebuilt_panes_and_fires_once(fleet, configure):
    configure("[thresholds]\ndeopts.count = 10\ntargets.rss = 1M\n")
    rules = [alert["rule"] for alert in target(f"{fleet.url}#stormy", "--pane", "deopts")["alerts"]]
    assert sorted(rules) == ["deopt-storm", "threshold:deopts.count", "threshold:targets.rss"]


def test_a_jvm_that_its_server_only_lists_has_no_verdict(fleet):
    found = target(f"{fleet.url}#Unopened")
    assert found["verdict"] == "unknown" and "nobody has opened it" in found["summary"]
    assert found["panes"]["targets"]["rows"][0]["severity"] is None


def test_a_services_own_metrics_have_their_rates_at_once(fleet, configure):
    configure("[ring tasks]\nused = executor_queued_tasks\nwritten = executor_completed_tasks_total\n")
    picked = f"{fleet.url}#instance=full:8080"
    with Stream(picked, interval="50ms") as stream:
        samples = [stream.last, next(stream), next(stream)]
    for sample in samples:
        rings = {row["name"]: row for row in sample["panes"]["rings"]["rows"]}
        assert rings[f"executor {RING}"]["occupancy"] == 0.95
        assert rings[f"tasks {RING}"]["rate"] == pytest.approx(20, rel=0.02)
        assert sample["panes"]["targets"]["rows"][0]["compile_time"] == pytest.approx(0.01, rel=0.02)
        assert [alert["rule"] for alert in sample["alerts"]] == ["ring-full"]
    assert "run `jittop serve`" in refusal("ceiling", "set", picked, "a.B::c", "--exclude")


def test_old_data_says_how_old_it_is(fleet):
    found = target(f"{fleet.url}#billing", "--pane", "codecache", status=1)
    heaps = found["panes"]["codecache"]
    assert heaps["state"] == "stale" and re.search(r"last scraped it \dm\S* ago", heaps["reason"]) and heaps["rows"]
    assert found["verdict"] == "unknown" and [alert["rule"] for alert in found["alerts"]] == ["metrics-stale"]


@pytest.mark.slow
def test_a_restarted_service_has_nothing_of_its_earlier_run(fleet):
    found = target(f"{fleet.url}#restarted", "--pane", "targets,rings")
    assert [row["high_water"] for row in found["panes"]["rings"]["rows"]] == [3] and found["alerts"] == []


@pytest.mark.parametrize(
    ("behave", "cause"),
    [(lambda handler: handler.reply(status=401), "401"), pytest.param(hang, "did not answer", marks=pytest.mark.slow)],
)
def test_a_server_that_fails_gives_way_to_prometheus_and_says_why(fleet, configure, behave, cause):
    configure(f"[group web]\ntargets = {fleet.named.url}\n")
    fleet.named.behave = behave
    found = target(f"{fleet.url}#Named", "--pane", "overview,codecache", "--timeout", "2s")
    assert cause in note(found) and len(found["panes"]["codecache"]["rows"]) == 3


@pytest.mark.slow
def test_a_stuck_server_holds_up_nothing_and_one_left_behind_is_left_alone(fleet, configure, terminal):
    configure(f"[group web]\ntargets = {fleet.named.url}\n")
    screen = terminal().start(fleet.url, "--timeout", "1h", "--interval", "200ms").expect("Named")
    select(screen, "Named").press("Enter", "2").expect("from.Its::server")
    select(screen, "Stormy").press("Enter", "v").expect("Seen only through Prometheus")
    asked, polls = len(fleet.named.seen), len(fleet.front.seen)
    wait_for(lambda: len(fleet.front.seen) >= polls + 2, "another poll of Prometheus")
    assert len(fleet.named.seen) == asked

    fleet.named.behave = hang
    select(screen, "Named").press("2").expect("Stale: .*last answered")
    select(screen, "orders").press("Enter", "v").expect(RING)
    select(screen, "Named").press("2").expect("from.Its::server").press("c").expect("Enter takes")
    screen.press("Enter").expect_no("Enter takes").press("C-c").expect("EXIT=")


@pytest.mark.slow
def test_rates_hold_from_scrape_to_scrape_and_a_restart_is_followed(started, configure, tmp_path):
    configure("[ring tasks]\nused = executor_queued_tasks\nwritten = executor_completed_tasks_total\n")
    service = Micrometer("shop:8080")
    exporter = Exporter([service])
    prometheus = Prometheus(tmp_path / "prometheus", [exporter.job()], interval="2s")
    started += [exporter, prometheus]
    prometheus.wait_for("count_over_time(jvm_info[1m]) > 1")
    with Stream(f"{prometheus.url}#shop", interval="200ms") as stream:
        uptimes = set()
        while len(uptimes) < 3:
            panes = next(stream)["panes"]
            uptimes.add(panes["targets"]["rows"][0]["uptime"])
            assert [row["rate"] for row in panes["rings"]["rows"] if row["rate"]] == [pytest.approx(20, rel=0.3)]
        service.started = time.time() // 1
        first_id = stream.last["id"]
        successor = next(sample for sample in stream if sample["id"] != first_id)
        assert successor["state"] == "live" and successor["panes"]["targets"]["rows"][0]["uptime"] < 7200


def test_the_list_is_not_fetched_at_each_sample(fleet):
    listing = ["snapshot", f"{fleet.url}#job=jittop", "--pane", "targets"]
    jittop(*listing)
    once = len(fleet.front.seen)
    jittop(*listing, "--count", "5", "--interval", "50ms")
    assert len(fleet.front.seen) == 2 * once


def test_a_fragment_that_leaves_nothing_says_why(fleet):
    assert "knows no JVM with the labels job=nope" in refusal("snapshot", f"{fleet.url}#job=nope")
    assert "no JVM with the id, pid or name 'absent'" in refusal("snapshot", f"{fleet.url}#absent")
    assert "is no selector" in refusal("snapshot", f'{fleet.url}#job="a')


@pytest.mark.parametrize(
    "line",
    [
        '{url}#job=orders,team="a, b",{url}#Unopened',
        '{url}#{{ job = "orders", team =~ "a, .*" }} {url}#Unopened',
        "{url}#Unopened, {url}#job=orders, team!=x",
        "'{url}#job=orders, team!=x' '{url}#Unopened'",
    ],
)
def test_a_selector_keeps_its_commas_and_blanks_in_a_group(fleet, configure, line):
    configure(f"[group all]\r\ntargets = {line.format(url=fleet.url)}\r\n")
    found = document("snapshot", "@all", "--pane", "targets")["targets"]
    assert {each["host"] for each in found} == {"full:8080", "closed:7878"}
