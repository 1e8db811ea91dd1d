"""`jittop serve` on real JVMs, with the real client and a real Prometheus."""

import contextlib
import gzip
import http.client
import json
import re
import socket
import subprocess
import urllib.parse
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from harness import BUILD, FIXTURES, ROOT, document, jittop, pane, program, refusal, rows, wait_for
from harness.java import ARMED, any_jdk, on_jdks
from harness.web import READ_TOKEN, TOKEN, free_port, request

TABLE = FIXTURES / "hotspot" / "memory-25.txt"
SCHEMA = json.loads((ROOT / "share" / "jittop.schema.json").read_text())


def ceiling(target, **arguments):
    return {"target": str(target), "action": "ceiling.set", "arguments": {"pattern": "a.B::c", **arguments}}


@on_jdks(21, 25, quick=25)
@pytest.mark.slow
def test_a_ceiling_by_key_through_a_server_halves_hogs_peak_rss(jvm, serve, terminal, jdk):
    flags = ["-XX:+PrintCompilation", *(ARMED if jdk >= 22 else [])]
    free, capped = jvm(jdk, "Hog", *flags), jvm(jdk, "Hog", *flags)
    free.run_hog()
    server = serve(capped, "--allow-changes")
    screen = terminal().start(server.url, *server.login, "--pane", "memstat").expect("PEAK|No compile")
    screen.press("c").type("20M Hog::hog" if jdk >= 22 else "15000n Hog::hog").press("Enter")
    screen.expect("y confirms").press("y").expect("Done: set a")
    capped.run_hog()
    assert capped.peak_rss() <= free.peak_rss() / 2
    screen.press("0").expect(r"c2 +1 +jittop .*Hog::hog")
    screen.press("u").expect("y confirms").press("y").expect("No ceiling is in force").quit()
    assert re.search(rf"127.0.0.1 ceiling.set on {capped.pid} \(Hog\) done: set a", server.output())
    assert TOKEN not in server.output()


def test_a_served_target_opens_on_its_overview_when_its_ceilings_came_first(jvm, serve, terminal):
    server = serve(jvm(any_jdk(), "Idle"), jvm(any_jdk(), "Idle"))
    screen = terminal().start(server.url, *server.login).expect(r"\[1 targets\]").expect(r"Idle.*\n.*Idle")
    screen.press("0").expect("No ceiling is in force").press("1", "Enter").expect(r"\[v overview\]").quit()


@pytest.mark.slow
def test_a_trace_whose_client_is_gone_is_switched_off(jvm, serve):
    target = jvm(any_jdk(), "Idle")
    server = serve(target, "--allow-changes", "--interval", "100ms")
    started = server.json("/v1/actions", {"target": str(target.pid), "action": "deopts.trace"})["result"]
    assert "no client has read this target for 10s" in started["notes"][-1]
    assert "jittop" in target.jcmd("VM.log", "list")
    wait_for(lambda: re.search("no client is left.*done: stop the trace", server.output()), "the server to stop it")
    assert "jittop" not in target.jcmd("VM.log", "list")


def test_rings_are_sized_for_the_clients_retention(spawn, serve, configure):
    server = serve(spawn(BUILD / "tui" / "jittop-probe-example", 100000, 1))

    def ring(*arguments):
        return rows(server.url, "rings", "--filter", "worker", *server.login, *arguments)[0]

    assert wait_for(lambda: ring()["wanted"], "a rate") == 1
    sized = ring("--retention", "10s")
    assert sized["wanted"] == 10 and sized["needed"] == pytest.approx(10 * sized["rate"] * 16 / 15, rel=0.01)
    configure("[thresholds]\nrings.retention = <20s\n")
    assert ring()["wanted"] == 20


def test_a_token_on_a_pipe_serves_several_urls(serve):
    urls = [serve(FIXTURES / "hotspot" / f"memory-{release}.txt").url for release in (24, 25)]
    found = document("snapshot", *urls, "--pane", "memstat", "--token-file", "/dev/stdin", input=TOKEN)["targets"]
    assert [each["panes"]["memstat"]["state"] for each in found] == ["ok", "ok"]


@on_jdks(25)
def test_remote_rows_equal_local_rows(jvm, serve, jdk):
    target = jvm(jdk, "Idle", *ARMED)
    server = serve(target, "--allow-changes", "--interval", "200ms")
    jittop("ceiling", "set", server.url, "a.B::c", "--memory", "20M", *server.login)

    def panes(*where):
        found = document("snapshot", *where, "--detail", "--pane", "memstat,codecache,ceilings,compiles")
        jsonschema.validate(found, SCHEMA)
        return found["targets"][0]["panes"]

    wait_for(lambda: panes(server.url, *server.login) == panes(target), "equal panes")
    assert [row["value"] for row in panes(server.url, *server.login)["ceilings"]["rows"]] == [20 << 20]
    jsonschema.validate(server.json("/v1/snapshot?detail"), SCHEMA)


def test_what_may_not_change_a_jvm_leaves_its_directives_alone(jvm, serve):
    target = jvm(any_jdk(), "Idle")
    before = target.directives()
    closed, open_ = serve(target), serve(target, "--allow-changes")
    change = ceiling(target, nodes=15000)
    for path, body in [("/v1/snapshot", None), ("/metrics", None), ("/v1/actions", change), ("/other", None)]:
        for token in [None, "wrong", TOKEN[:-1], TOKEN + "x"]:
            assert open_.json(path, body, token=token, status=401)["error"]["code"] == "unauthorized"
    assert "--allow-changes" in closed.json("/v1/actions", change, status=403)["error"]["message"]
    assert "read token" in open_.json("/v1/actions", change, token=READ_TOKEN, status=403)["error"]["message"]
    guard = open_.json("/v1/actions", ceiling(target, memory=20 << 20), status=409)["error"]
    assert guard["offer"]["arguments"]["nodes"] == 15000
    assert open_.json("/v1/actions", {**change, "dry_run": True})["result"]["dry_run"]
    open_.json("/v1/actions", {**change, "dry_run": "yes"}, status=400)
    open_.json("/v1/actions", {**change, "action": "VM.flags"}, status=400)
    assert "--allow-changes" in refusal("ceiling", "set", closed.url, "a.B::c", "--exclude", *closed.login)
    assert "wants credentials" in refusal("snapshot", closed.url)
    assert target.directives() == before
    assert "action refused" in closed.output()
    done = open_.json("/v1/actions", change)
    assert [row["value"] for row in done["targets"][0]["panes"]["ceilings"]["rows"]] == [15000]


def test_a_client_can_name_only_what_is_served(jvm, serve):
    served, other = jvm(any_jdk(), "Idle"), jvm(any_jdk(), "Idle")
    server = serve(served, "--allow-changes")
    for name in [other.pid, f"pid:{other.pid}", f"file:{TABLE}", TABLE, "-", server.url]:
        server.json(f"/v1/snapshot?target={urllib.parse.quote(str(name))}", status=404)
        server.json("/v1/actions", ceiling(name, nodes=15000), status=404)
    assert not other.listens()


def test_new_targets_are_listed_and_attached_only_once_opened(jvm, serve, terminal):
    server = serve()
    target = jvm(any_jdk(), "Idle")

    def listed():
        return [each for each in server.json("/v1/snapshot")["targets"] if each["pid"] == target.pid]

    assert wait_for(listed, "the JVM")[0]["open"] is False
    assert f'pid="{target.pid}"' in server.request("/metrics").body.decode()
    assert pane(f"{server.url}#{target.pid}", "codecache", "--no-attach", *server.login)["state"] == "unavailable"
    screen = terminal().start(server.url, *server.login).expect(rf"{target.pid} .*Idle")
    screen.type(f"/pid={target.pid}").press("Enter").expect(rf"^> +{target.pid}")
    assert not target.listens()
    screen.press("Enter").expect(r"\[v overview\]").press("C").expect("profiled nmethods")
    target.end()
    screen.expect("GONE since").expect("profiled nmethods").quit()


@pytest.mark.slow
def test_a_name_is_followed_across_restarts(jvm, serve, unique_main):
    server = serve(f"name:{unique_main.name}", "--interval", "200ms")
    for _ in range(2):
        target = jvm(any_jdk(), unique_main, "-XX:-UsePerfData")
        wait_for(target.listens, "the server to attach")
        assert rows(f"{server.url}#{target.pid}", "codecache", *server.login)
        target.end()


@pytest.mark.slow
def test_after_a_restart_a_url_means_the_jvm_that_lives(jvm, serve, unique_main):
    server = serve(f"name:{unique_main.name}", "--interval", "200ms", "--allow-changes")

    def states():
        return sorted(each["state"] for each in server.json("/v1/snapshot?pane=targets")["targets"])

    first = jvm(any_jdk(), unique_main)
    wait_for(first.listens, "the server to attach")
    first.end()
    second = jvm(any_jdk(), unique_main)
    wait_for(lambda: states() == ["gone", "live"], "the restart")

    def pids(*command):
        return {each["pid"] for each in document(*command, *server.login)["targets"]}

    assert pids("ceiling", "list", server.url) == {second.pid}
    assert pids("ceiling", "set", server.url, "a.B::c", "--exclude") == {second.pid}
    assert pids("check", server.url, "--trace", "--for", "0s") == {first.pid, second.pid}
    assert pids("snapshot", server.url, "--pane", "codecache,methods") == {first.pid, second.pid}


def test_strangers_that_send_slowly_lock_nobody_out(serve):
    server = serve(TABLE)
    kept = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)

    def ask_again():
        kept.request("GET", "/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        reply = kept.getresponse()
        return reply.read() and reply.status

    assert ask_again() == 200
    with contextlib.ExitStack() as strangers:
        for _ in range(2):
            for _ in range(300):
                stranger = strangers.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=30))
                with contextlib.suppress(ConnectionError):
                    stranger.sendall(b"GET /metrics HTTP/1.1\r\nX")
            assert rows(server.url, "memstat", *server.login, "--timeout", "20s") and ask_again() == 200
    server.wait_to_print("that had shown no token, the last from 127.0.0.1")


def test_ten_viewers_cost_a_jvm_no_more_than_one(jvm, serve):
    target = jvm(any_jdk(17), "Idle", "-Xlog:attach=trace,safepoint")
    server = serve(target, "--interval", "1h")
    assert server.json("/v1/snapshot?detail")["targets"][0]["panes"]["rings"]["rows"]
    before = target.output(), server.json("/v1/snapshot?pane=rings")["targets"]
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda _: server.json("/v1/snapshot?pane=rings")["targets"], range(100)))
    assert all(reply == before[1] for reply in replies)
    assert target.output() == before[0]


@pytest.mark.slow
def test_queries_compression_and_limits(serve):
    server = serve(TABLE, "--allow-changes")
    found = server.json("/v1/snapshot?pane=memstat&filter=compiler%3Dc2+hog&sort=peak&top=1", token=READ_TOKEN)
    assert list(found["targets"][0]["panes"]) == ["memstat"]
    assert [row["method"] for row in found["targets"][0]["panes"]["memstat"]["rows"]] == ["Hog::hog([J)J"]
    packed = server.request("/v1/snapshot", headers={"Accept-Encoding": "gzip"})
    assert packed.headers["Content-Encoding"] == "gzip" and json.loads(gzip.decompress(packed.body))["schema"] == 1
    for query in ["pane=nope", "top=x", "top=-1", "sort=nope", "filter=peak>x", "colour=1", "detail=maybe", "target="]:
        assert server.json(f"/v1/snapshot?{query}", status=400)["error"]["code"] == "usage"
    server.json("/v1/actions", status=405)
    server.json("/v2", status=404)
    server.json("/v1/actions", b"", headers={"Content-Length": 1 << 40}, status=413)
    server.json("/v1/actions", iter([b" " * 40000] * 2), status=413)
    assert "nests" in server.json("/v1/actions", b"[" * 60000, status=400)["error"]["message"]
    assert "not JSON" in server.json("/v1/actions", b"\xff", status=400)["error"]["message"]
    idle = [socket.create_connection(("127.0.0.1", server.port), timeout=20) for _ in range(257)]
    assert idle[-1].recv(1) == b""
    for each in idle:
        each.close()
    wait_for(lambda: jittop("snapshot", server.url, *server.login, status=None).returncode == 0, "room again")


@pytest.mark.slow
def test_an_idle_connection_is_closed_and_so_is_a_stranger_that_keeps_sending(serve):
    address = ("127.0.0.1", serve(TABLE).port)
    with socket.create_connection(address, timeout=90) as idle, socket.create_connection(address) as slow:
        idle.sendall(f"HEAD /metrics HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode())
        slow.sendall(b"GET /metrics HTTP/1.1\r\nX")
        with pytest.raises(ConnectionError):
            wait_for(lambda: slow.sendall(b"x"), "the server to hang up")
        assert idle.makefile("rb").read().startswith(b"HTTP/1.1 200")


def test_without_a_token_file_it_makes_a_private_one(serve, tmp_path):
    server = serve(TABLE, tokens=False)
    path = tmp_path / "state" / "jittop" / "token"
    token = path.read_text().strip()
    assert path.stat().st_mode & 0o777 == 0o600 and str(path) in server.output() and token not in server.output()
    server.json("/v1/snapshot", token=token)
    assert "Address already in use" in refusal("serve", "--listen", server.port)
    server.end()
    assert server.process.returncode == 0
    path.chmod(0o644)
    assert "other users can read" in refusal("serve", "--listen", "0")


@pytest.mark.parametrize("text", [f"\ufeff{TOKEN}\r\n", f"\n  {TOKEN}  \n\n", TOKEN])
def test_a_token_file_as_editors_save_it(serve, tmp_path, text):
    (tmp_path / "saved").write_text(text)
    assert rows(serve(TABLE).url, "memstat", "--token-file", tmp_path / "saved")


def test_plain_http_off_loopback_is_refused():
    assert "--allow-plain-http" in refusal("serve", "--listen", "0.0.0.0:0")
    assert "HOST:PORT" in refusal("serve", "--listen", "http://localhost:1", status=2)


def test_tls_is_verified(serve, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=jittop -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
    server = serve(TABLE, "--cert", cert, "--key", key)
    assert server.url.startswith("https://") and rows(server.url, "memstat", "--ca-file", cert, *server.login)
    assert "cannot trust" in refusal("snapshot", server.url, *server.login)
    assert "cannot trust" in refusal("snapshot", f"https://localhost:{server.port}", "--ca-file", cert)
    assert "https instead" in refusal("snapshot", f"http://127.0.0.1:{server.port}")
    assert "PEM" in refusal("serve", TABLE, "--listen", "0", "--cert", key, "--key", cert)


@on_jdks(25)
@pytest.mark.slow
def test_prometheus_scrapes_and_promtool_accepts(jvm, serve, spawn, tmp_path, jdk):
    promtool = program("promtool")
    target = jvm(jdk, "JavacLoop", *ARMED, arguments=[2])
    example = spawn(ROOT / "build" / "default" / "tui" / "jittop-probe-example")
    jittop("ceiling", "set", target, "a.B::c", "--memory", "20M")
    server = serve(target, example, TABLE, "--metrics-top", "5", "--interval", "200ms", "--guard")
    target.wait_to_print("IDLE")
    text = server.request("/metrics", token=READ_TOKEN).body.decode()
    lint = subprocess.run([promtool, "check", "metrics"], input=text, capture_output=True, text=True)
    assert lint.returncode == 0, lint.stderr
    assert len(re.findall(rf'^jittop_memstat_peak_bytes.*pid="{target.pid}"', text, re.M)) == 5
    rules = ROOT / "share" / "jittop.rules.yml"
    subprocess.run([promtool, "check", "rules", rules], check=True, capture_output=True)
    assert set(re.findall(r"jittop_\w+", rules.read_text())) <= set(re.findall(r"^\w+", text, re.M))
    job = {
        "job_name": "jittop",
        "authorization": {"credentials_file": str(tmp_path / "read-token")},
        "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}],
    }
    every = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config = tmp_path / "prometheus.yml"
    config.write_text(json.dumps({"global": every, "rule_files": [str(rules)], "scrape_configs": [job]}))
    port = free_port()
    options = [
        f"--config.file={config}",
        f"--storage.tsdb.path={tmp_path}/tsdb",
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    spawn(program("prometheus"), *options, ready="ready to receive")

    def query(expression):
        reply = request(port, f"/api/v1/query?query={urllib.parse.quote(expression)}", token=None)
        return json.loads(reply.body)["data"]["result"]

    peak = wait_for(lambda: query('jittop_memstat_peak_bytes{method="Hog::hog([J)J",compiler="c2"}'), "a scrape")
    assert int(peak[0]["value"][1]) == rows(TABLE, "memstat")[0]["peak"]
    wait_for(lambda: query('ALERTS{alertname="JittopWarning",rule="compile-memory",subject="Hog::hog"}'), "the rule")
