"""Finding out what answers at a URL, and fetching a page of metrics from servers that misbehave."""

import gzip
import json
import socket
import time

import pytest
from harness import FIXTURES, MIB, Stream, document, jittop, pane, refusal, rows, wait_for
from harness.prometheus import Micrometer, Prometheus, backfill
from harness.web import TOKEN

SPRING = "/actuator/prometheus"
TEXT = {"Content-Type": "text/plain; version=0.0.4"}
OPENMETRICS = {"Content-Type": "application/openmetrics-text; version=1.0.0"}
LOGIN = b'<!DOCTYPE html><title>Please sign in</title><input type="password">'
USELESS = b"# TYPE go_goroutines gauge\ngo_goroutines 12\ngo_threads 7\nhttp_requests_total 3\n"
LOOKS = 3
SAMPLES = ["--count", "5", "--interval", "100ms", "--format", "json"]


def jvm_page(started=1.7e9, queued=5, compile_ms=9000, labels=""):
    heap = f"""{labels}area="nonheap",id="CodeHeap 'profiled nmethods'\""""
    return f"""# TYPE jvm_info gauge
jvm_info{{{labels}version="21.0.4+7"}} 1
process_start_time_seconds{{{labels}}} {started}
jvm_compilation_time_ms_total{{{labels}compiler="HotSpot"}} {compile_ms}
jvm_memory_used_bytes{{{heap}}} {10 * MIB}
jvm_memory_max_bytes{{{heap}}} {100 * MIB}
executor_queue_remaining_tasks{{{labels}name="orders"}} {100 - queued}
executor_queued_tasks{{{labels}name="orders"}} {queued}
""".encode()


def answer(body=b"", status=200, **headers):
    return lambda handler: handler.reply(body, status, **headers)


PAGE = answer(jvm_page())
NOT_FOUND = answer({"status": 404, "error": "Not Found"}, 404)


def site(routes, otherwise=NOT_FOUND):
    return lambda handler: routes.get(handler.path, otherwise)(handler)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def paths(server):
    return [seen.path.split("?lenient")[0] for seen in server.seen]


def queued(url, *options):
    return [row["used"] for row in rows(url, "rings", *options)]


@pytest.mark.parametrize(
    ("typed", "path", "most_requests"),
    [
        (SPRING, SPRING, 1),
        slow(SPRING + "/", SPRING, 2),
        ("", SPRING, 5),
        slow("/", "/metrics", 6),
        slow("", "/q/metrics", 7),
        slow("", "/prometheus", 8),
        slow("", "/", 12),
        slow("/actuator/", SPRING, 7),
        slow("/shop", "/shop" + SPRING, 6),
        slow("/metrics/", "/metrics/", 1),
        ("/v1/sys/stats?format=prometheus", "/v1/sys/stats?format=prometheus", 1),
        slow("?key=a%26b", "/metrics?key=a%26b", 7),
    ],
)
def test_a_page_is_found_and_fetched_once_a_look(stand_in, typed, path, most_requests):
    server = stand_in(site({path: PAGE}))
    jittop("snapshot", server.url + typed, "--pane", "codecache", "--count", "3", "--interval", "100ms")
    search = paths(server)[: paths(server).index(path) + 1]
    assert len(set(search)) == len(search) <= most_requests
    assert paths(server)[len(search) :] == [path] * (LOOKS - 1)


def test_a_server_that_has_its_page_at_every_path_renders_it_once_a_look(stand_in):
    server = stand_in(PAGE)
    jittop("snapshot", server.url, "--pane", "codecache", "--count", "3", "--interval", "100ms")
    assert paths(server) == ["/v1/snapshot"] + ["/"] * (LOOKS - 1)


@pytest.mark.slow
def test_a_page_is_named_by_its_host_and_its_query_stays_secret(stand_in):
    server = stand_in(PAGE)
    found = document("snapshot", f"{server.url}/metrics?key=hunter2&who=a", f"{server.url}/metrics?key=hunter2&who=b")
    host = server.url.removeprefix("http://")
    assert [(each["name"], each["host"]) for each in found["targets"]] == [(host, host)] * 2
    assert "hunter2" not in json.dumps(found)
    server.behave = NOT_FOUND
    assert "hunter2" not in refusal("snapshot", f"{server.url}/metrics?key=hunter2")


OTHER_PATHS = {
    "401": answer(status=401),
    "403": answer(status=403),
    "500": answer({"error": "no static resource"}, 500),
    "a home page": answer(b"<html>Shop</html>"),
    "an error like jittop's": answer({"error": {"code": "not_found", "message": "no such thing"}}, 404),
    "any text, of the type that was asked for": answer(b"Welcome", **TEXT),
    "text like a series": answer(b"Error 404\n"),
    "a login page": lambda handler: handler.reply(LOGIN, 200 if handler.path == "/login" else 302, Location="/login"),
}


@pytest.mark.parametrize("kind", [kind if kind == "401" else slow(kind) for kind in OTHER_PATHS])
def test_the_one_open_path_is_found_whatever_the_others_answer(stand_in, kind):
    assert queued(stand_in(site({"/metrics": PAGE}, OTHER_PATHS[kind])).url) == [5]


@pytest.mark.slow
def test_a_login_server_that_is_down_hides_no_open_path_and_is_named(stand_in):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        login = f"127.0.0.1:{deaf.getsockname()[1]}"
        server = stand_in(site({SPRING: PAGE}, answer(status=302, Location=f"http://{login}/sso?state=hunter2")))
        assert queued(server.url) == [5]
        message = refusal("snapshot", f"{server.url}/metrics")
    assert f"(HTTP 302) to http://{login}/sso: cannot connect to {login}" in message


def cut_short(handler):
    handler.reply(jvm_page()[:200], **{"Content-Length": "5000"})


FAULTS = {
    "answered HTTP 404 with JSON of another kind; give the URL": NOT_FOUND,
    "answered HTTP 200 with HTML, a login page; jittop cannot fill in": answer(LOGIN),
    "answered HTTP 200 with HTML;": answer(b"<html>\033[2J Shop</html>"),
    "redirects (HTTP 302) to {url}/login, which answered HTTP 200 with HTML, a login page": answer(
        status=302, Location="/login"
    ),
    "wants credentials (HTTP 401); give --token-file": answer(status=401),
    "wants credentials (HTTP 403)": answer(LOGIN, 403),
    "answered HTTP 406 with an empty body; it offers no format": answer(status=406),
    "answered HTTP 500 with text; the server": answer(jvm_page(), 500),
    "answered HTTP 503 with HTML; the server": answer(b"<h1>Unavailable</h1>", 503),
    "answered HTTP 200 with metrics as protobuf": answer(
        b"\x2a\x0a\x03jvm",
        **{"Content-Type": "application/vnd.google.protobuf; proto=io.prometheus.client.MetricFamily"},
    ),
    "answered HTTP 200 with binary data": answer(gzip.compress(jvm_page())),
    "answered HTTP 200 with an empty body": answer(),
    "answered HTTP 200 with an empty page of metrics": answer(**TEXT),
    "answered HTTP 200 with text that is not JSON or metrics": answer(b"OK\n", **TEXT),
    "answered HTTP 200 with a page that has no valid series (line 1:": answer(b"what?\n# EOF\n", **OPENMETRICS),
    "answered HTTP 200 with 3 series, but none of a JVM, a ring or a saver": answer(USELESS),
    "answered HTTP 200 with a page that was cut short": answer(jvm_page(), **OPENMETRICS),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_page_that_fails_gets_its_own_status_and_cause(stand_in, cause):
    server = stand_in(site({SPRING: FAULTS[cause], "/login": answer(LOGIN)}, answer(status=418)))
    message = refusal("snapshot", server.url + SPRING)
    assert f"{server.url}{SPRING} {cause.format(url=server.url)}" in message
    assert (
        "418" not in message.replace(server.url, "URL") and "\033" not in message and paths(server).count(SPRING) == 1
    )


@pytest.mark.slow
def test_a_page_that_fails_later_is_stale_with_the_same_cause(stand_in):
    server = stand_in(PAGE)
    with Stream(server.url + SPRING, "--pane", "rings") as stream:
        for cause in ["wants credentials (HTTP 403)", "answered HTTP 200 with an empty page of metrics"]:
            server.behave = FAULTS[cause]
            table = next(
                each["panes"]["rings"] for each in stream if cause in str(each["panes"]["rings"].get("reason"))
            )
            assert (table["state"], table["rows"][0]["used"]) == ("stale", 5)


def test_a_base_url_without_a_page_says_what_was_tried_and_what_was_in_the_way(stand_in):
    server = stand_in(site({"/": answer(b"<html>Shop</html>")}))
    message = refusal("snapshot", server.url)
    assert f"{server.url} answered HTTP 200 with HTML, and there are no metrics at {SPRING}, /metrics," in message
    assert "exposure.include=prometheus" in message and "404" not in message.replace(server.url, "URL")

    server.behave = site({"/": answer(b"<html>Shop</html>")}, answer(status=401))
    assert f"with HTML, and {SPRING} wants credentials (HTTP 401); give --token-file" in refusal("snapshot", server.url)
    server.behave = site({"/metrics": answer(status=500)})
    assert "HTTP 404 with JSON of another kind, and /metrics answered HTTP 500" in refusal("snapshot", server.url)
    server.behave = site({"/metrics": answer(USELESS), "/api/v1/query?query=1": answer(b"Unavailable", 503)})
    message = refusal("snapshot", server.url)
    assert "/metrics answered HTTP 200 with 3 series" in message and "a [ring] or [saver] section" in message
    assert "/api/v1/query answered HTTP 503" in message


@pytest.mark.slow
def test_a_reply_that_is_cut_or_too_large_is_not_read(stand_in):
    bomb = answer(gzip.compress(jvm_page() + b"\n" * (33 * MIB), 1), **{"Content-Encoding": "gzip"})
    for behave, cause in [(cut_short, "was cut short"), (bomb, "larger than the limit of 32M")]:
        server = stand_in(site({SPRING: behave}))
        assert cause in refusal("snapshot", server.url + SPRING)
        assert cause in refusal("snapshot", server.url)


@pytest.mark.slow
def test_bad_lines_are_told_of_and_the_rest_is_read(stand_in):
    def damage():
        return json.dumps(document("snapshot", url)["targets"][0]["panes"])

    server = stand_in(answer(b'broken{a="\033[2J\n' + jvm_page() + b"half\n"))
    url = f"{server.url}/metrics"
    assert queued(url) == [5] and "2 lines of the page were left out, the first being line 1" in damage()

    unended = jvm_page(queued=57).rstrip()
    server.behave = answer(unended[:-1])
    assert "may have been cut short" in damage()
    assert 5 not in [row["used"] for row in pane(url, "rings")["rows"]]
    server.behave = answer(unended, **{"Content-Length": str(len(unended))})
    assert queued(url) == [57] and "cut short" not in damage()


@pytest.mark.slow
def test_a_bom_crlf_and_gzip_change_nothing(stand_in):
    body = gzip.compress(b"\xef\xbb\xbf" + jvm_page().replace(b"\n", b"\r\n"))
    assert queued(stand_in(site({"/metrics": answer(body, **{"Content-Encoding": "gzip"})})).url) == [5]


def test_credentials_reach_the_page_and_no_other_origin(stand_in, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    far = stand_in(PAGE)
    near = stand_in(site({SPRING: answer(status=302, Location=f"{far.url}/metrics")}))
    assert queued(near.url, "--token-file", tmp_path / "token") == [5]
    assert {seen.headers["Authorization"] for seen in near.seen} == {f"Bearer {TOKEN}"}
    assert {seen.headers["Authorization"] for seen in far.seen} == {None}
    assert [seen.headers["Origin"] for seen in near.seen if seen.path == SPRING][0] is None
    far.behave = answer(status=401)
    assert "do not follow a redirect" in refusal("snapshot", near.url + SPRING, "--token-file", tmp_path / "token")
    near.behave = answer(status=401)
    assert "turned down the credentials (HTTP 401)" in refusal("snapshot", near.url, "--token-file", tmp_path / "token")


def test_a_wrong_password_is_not_tried_at_every_path(stand_in):
    server = stand_in(answer(status=401, **{"WWW-Authenticate": 'Basic realm="shop"'}))
    assert "turned down the credentials" in refusal("snapshot", server.url.replace("//", "//ops:wrong@"))
    assert len(server.seen) == 2


@pytest.mark.slow
def test_labels_pick_one_process_of_a_page_that_has_several(stand_in):
    first = jvm_page(labels='job="shop",instance="a%20b",')
    second = jvm_page(started=1.6e9, queued=8, labels='job="till",instance="c",')
    url = stand_in(site({"/metrics": answer(first + second)})).url
    assert "several processes" in refusal("snapshot", url)
    for fragment in ["job=till", '{job="till", instance=~"c|d"}', "%7Bjob=%22till%22%7D"]:
        assert queued(f"{url}#{fragment}") == [8]
    assert queued(url + '#instance="a%20b"') == [5]
    assert "with the labels" in refusal("snapshot", f"{url}#job=none")


@pytest.mark.parametrize(
    "command",
    [
        ["ceiling", "set", "URL", "a.B::c", "--exclude"],
        ["ceiling", "clear", "URL"],
        ["stop", "URL"],
        ["snapshot", "URL", "--pane", "deopts", "--trace"],
    ],
    ids=lambda command: " ".join(command[:2]),
)
def test_a_change_is_refused_with_the_way_out(stand_in, command):
    server = stand_in(site({SPRING: PAGE}))
    message = refusal(*(server.url if word == "URL" else word for word in command))
    assert "run jittop, or `jittop serve`, on its host" in message
    assert {seen.command for seen in server.seen} == {"GET"}


def restarting(outage=0):
    """Its third page is that of another run, after so many replies of a proxy that has nobody behind it."""
    replies = [PAGE] * 2 + [answer(status=502)] * outage
    later = answer(jvm_page(started=1.7e9 + 600, queued=99, compile_ms=20))
    return lambda handler: (replies.pop(0) if replies else later)(handler)


@pytest.mark.parametrize("outage", [0, slow(1)])
def test_a_restart_gives_a_new_target_and_no_false_rate(stand_in, outage):
    with Stream(stand_in(restarting(outage)).url + SPRING, "--pane", "targets") as stream:
        first = stream.last["id"]
        samples = [next(sample for sample in stream if sample["id"] != first), next(stream)]
    assert [(each["id"], each["state"]) for each in samples] == [(samples[0]["id"], "live")] * 2
    assert [each["panes"]["targets"]["rows"][0]["compile_time"] for each in samples] == [None, 0]


@pytest.mark.slow
def test_a_counter_that_resets_gives_no_false_rate(stand_in, configure):
    configure("[ring jobs]\ncapacity = 100\nused = jobs_waiting\nwritten = jobs_total\n")
    totals = [5000, 5000, 3]
    server = stand_in(lambda handler: handler.reply(b"jobs_waiting 1\njobs_total %d\n" % (totals or [3]).pop(0)))
    output = jittop("snapshot", f"{server.url}/metrics", "--pane", "rings", *SAMPLES).stdout
    samples = [json.loads(line)["targets"][0] for line in output.splitlines()]
    assert len(samples) == 5
    assert {each["panes"]["rings"]["rows"][0]["rate"] for each in samples} <= {None, 0}


@pytest.mark.slow
def test_check_record_and_the_console_end_up_on_the_new_run(stand_in, terminal, tmp_path):
    url = stand_in(restarting(1)).url + SPRING
    assert "ring-full" in jittop("check", url, "--for", "3s", "--interval", "100ms", status=None).stdout

    recording = tmp_path / "shop.jittop"
    jittop("record", stand_in(restarting(1)).url + SPRING, "--output", recording, "--for", "4s", "--interval", "200ms")
    assert 99 in [
        row["used"] for each in document("snapshot", recording)["targets"] for row in each["panes"]["rings"]["rows"]
    ]

    server = stand_in(PAGE)
    screen = terminal().start(server.url + SPRING, "--pane", "rings").expect(r" 5.0%.*orders")
    server.behave = answer(jvm_page(started=1.8e9, queued=42))
    screen.expect(r"42%.*orders").expect_no(r" 5.0%.*orders|has ended").quit()


@pytest.mark.slow
def test_a_page_that_is_slow_to_render_is_fetched_less_often(stand_in):
    def slowly(handler):
        began.append(time.monotonic())
        handler.server.ended.wait(0.2)
        PAGE(handler)

    began = []
    with Stream(stand_in(slowly).url + SPRING):
        wait_for(lambda: len(began) >= 4, "four fetches")
    assert began[3] - began[2] >= 5 * 0.2


@pytest.mark.slow
def test_jolokia_wins_at_a_base_url_and_the_page_at_its_own(stand_in):
    greeting = answer({"status": 200, "request": {}, "value": {"agent": "2.6.0"}})
    runtime = answer([{"status": 200, "value": {"Name": "77@web", "StartTime": 1.7e12}}])
    url = stand_in(site({"/jolokia/version": greeting, "/jolokia/": runtime, SPRING: PAGE})).url
    assert [rows(each, "targets")[0]["access"] for each in [url, url + SPRING]] == ["jolokia", "metrics"]


def test_the_metrics_of_jittop_serve_lead_to_that_server(serve):
    server = serve(FIXTURES / "hotspot" / "memory-25.txt")
    assert rows(f"{server.url}/metrics", "memstat", *server.login) == rows(server.url, "memstat", *server.login)
    assert "wants credentials (HTTP 401)" in refusal("snapshot", f"{server.url}/metrics")


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["", "/prometheus"])
def test_a_prometheus_is_known_by_any_of_its_pages(started, tmp_path, prefix):
    def listed(url):
        return sorted(each["host"] for each in document("snapshot", url, "--pane", "targets")["targets"])

    backfill(tmp_path, [Micrometer("a:1"), Micrometer("b:1", job="till"), Micrometer("c:1", job="mail")])
    started.append(Prometheus(tmp_path, options=[f"--web.route-prefix={prefix or '/'}"]))
    root = started[-1].url + prefix
    pages = ["/", "/graph?g0.expr=up&g0.tab=1", "/query", "/targets", "/api/v1", "/api/v1/query?query=up", "/metrics"]
    for url in [started[-1].url, *(root + page for page in pages)]:
        assert listed(url) == ["a:1", "b:1", "c:1"], url
    assert listed(root + '#{job=~"shop|till", instance!="x#y"}') == ["a:1", "b:1"]
    assert listed(root + "/graph?g0.expr=up#job=mail") == ["c:1"]
