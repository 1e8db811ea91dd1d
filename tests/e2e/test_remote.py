"""The client, against servers that misbehave and against other programs that serve jittop's JSON."""

import os
import subprocess
import sys

import pytest
from harness import FIXTURES, JITTOP, ROOT, as_root, document, jittop, refusal, rows
from harness.web import TOKEN

TABLE = FIXTURES / "hotspot" / "memory-25.txt"


def sample(name="app", **row):
    table = {"state": "ok", "rows": [{"key": "1", "method": "a.B::c", "peak": 1 << 20, **row}]}
    return {"schema": 1, "new": 1, "targets": [{"id": name, "name": name, "panes": {"memstat": table, "new": {}}}]}


def hang(handler):
    handler.server.ended.wait()


def drip(handler):
    handler.reply(b'{"schema":')
    while not handler.server.ended.wait(0.1):
        handler.wfile.write(b" ")


def endless(handler):
    handler.reply(b"[")
    while not handler.server.ended.is_set():
        handler.wfile.write(b"1," * 65536)


FAULTS = {
    "did not answer": hang,
    "did not finish its reply": drip,
    "larger than the limit": endless,
    "with HTML": lambda handler: handler.reply(b"<html>\033[2J log in</html>"),
    "HTTP 502": lambda handler: handler.reply(status=502),
    "upgrade jittop": lambda handler: handler.reply({"schema": 2, "targets": []}),
    "not JSON": lambda handler: handler.reply(b"[" * 100000),
    "give the final URL": lambda handler: handler.reply(status=302, Location=handler.path),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_faulty_server_gives_a_clear_state_and_keys_still_answer(stand_in, terminal, reason):
    server = stand_in(lambda handler: handler.reply(sample()))
    screen = terminal(160, 30).start(server.url, "--timeout", "1s").expect("a.B::c").press("2").expect(r"^> .*a.B::c")
    server.behave = FAULTS[reason]
    screen.expect("NO CONNECTION").expect(f"Stale: .*{reason}").expect("a.B::c")
    screen.press("?").expect("What to do first").press("?")
    assert reason in refusal("snapshot", server.url, "--timeout", "1s")
    server.behave = lambda handler: handler.reply(sample(method="a.B::back"))
    screen.expect("a.B::back").expect_no("Stale").quit()


def test_a_server_that_restarts_is_found_again(serve, terminal):
    server = serve(TABLE)
    screen = terminal().start(server.url, *server.login).expect("Hog::hog")
    server.end()
    screen.expect("cannot connect")
    serve(TABLE, port=server.port)
    screen.expect_no("cannot connect").expect("Hog::hog").quit()


def test_a_group_shows_all_its_targets_and_a_dead_one_delays_none(serve, stand_in, terminal, configure, tmp_path):
    good, stuck = serve(FIXTURES / "hotspot" / "memory-23.txt"), stand_in(hang)
    configure(
        f"[group Shop]\r\ntargets = {stuck.url}, {good.url}\r\ntargets = {TABLE}\r\ntoken-file = {tmp_path}/token\r\n"
    )
    screen = terminal().start("@shop", "--timeout", "1h").expect("memory-23.txt").expect("memory-25.txt")
    screen.expect(stuck.url).quit()
    assert "no [group nope]" in refusal("snapshot", "@nope")


def test_any_program_that_serves_the_json_is_a_target(stand_in):
    server = stand_in(lambda handler: handler.reply(sample(method="\033[2J=x\n", nodes="many", more=[1])))
    assert [(row["peak"], row["nodes"]) for row in rows(server.url, "memstat")] == [(1 << 20, None)]
    assert "\033" not in jittop("snapshot", server.url).stdout
    assert "pane=memstat" in server.seen[0].path and "pane=rings" not in server.seen[0].path
    assert document("snapshot", f"{server.url}/saved.json")["targets"][0]["name"] == "app"


def test_credentials_follow_a_redirect_only_within_their_origin(stand_in, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    far = stand_in(lambda handler: handler.reply(sample()))
    near = stand_in(
        lambda handler: handler.reply(status=307, Location=far.url if handler.path == "/moved" else "/moved")
    )
    assert rows(near.url, "memstat", "--token-file", tmp_path / "token", "--header", "X-Key: secret")
    assert {(seen.headers["Authorization"], seen.headers["X-Key"]) for seen in near.seen} == {
        (f"Bearer {TOKEN}", "secret")
    }
    assert {(seen.headers["Authorization"], seen.headers["X-Key"]) for seen in far.seen} == {(None, None)}


@as_root
def test_no_spelling_of_this_machine_goes_through_a_proxy(tmp_path):
    """In a network of its own, where port 80 is free and no name server can be reached."""
    (tmp_path / "token").write_text(TOKEN)
    local = ["localhost", "LOCALHOST:80", "localhost.", "app.localhost", "127.0.0.1", "127.1", "2130706433", "[::1]"]
    local += ["[::ffff:127.0.0.1]", "[0:0:0:0:0:0:0:1]:80", "0.0.0.0", "user@localhost"]
    distant = ["127.example", "localhost.example"]
    program = f"""
import fcntl, socket, struct, subprocess
from harness.web import StandIn
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH14x", b"lo", 1))  # SIOCSIFFLAGS: up
proxy = StandIn(lambda handler: handler.reply(status=401))
for host in {local + distant}:
    proxy.seen.clear()
    command = ["env", "http_proxy=" + proxy.url, "{JITTOP}", "snapshot", "http://" + host, "--token-file", "token"]
    subprocess.run(command, capture_output=True)
    if proxy.seen:
        print(host)
"""
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT / "tests"), "HOME": str(tmp_path)}
    command = ["unshare", "--net", sys.executable, "-c", program]
    assert subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split() == distant
