"""The console's first screen and its tabs, in a real terminal."""

import re

from harness import FIXTURES
from harness.java import any_jdk

TABLE = FIXTURES / "hotspot" / "memory-25.txt"


def test_a_file_opens_on_its_findings_and_its_best_pane(terminal):
    screen = terminal(80, 24).start(TABLE).expect(r"^ 1 targets \[v overview\] 2 memstat  m more…$")
    screen.expect("^ The JIT is at fault").expect(r"^>! Hog::hog").expect(r"── memstat: .* \(2\)").expect("29M .* c1 ")
    screen.press("2", "G", "v", "Enter").expect(r"\[2 memstat\]").expect(r"^> +274M")
    screen.escape(r"\[2 memstat\]").expect(r"^>! Hog::hog")
    screen.press("m").expect(r"3 compiles .*\n +this needs a running JVM").press("3").expect(r"\[3 compiles\]")
    screen.press("v").expect("29M .* c1 ").click(*screen.find("29M")).expect(r"\[2 memstat\]").quit()


def test_a_server_fills_the_overview_and_pauses_nothing(jvm, serve, terminal, tmp_path):
    log = tmp_path / "safepoints.log"
    target = jvm(any_jdk(17), "Idle", f"-Xlog:safepoint:file={log}")
    server = serve(target, "--interval", "200ms")
    screen = terminal(80, 24).start(server.url, *server.login, "--interval", "200ms")
    screen.expect(r"^ CPU .* app .* JIT ").expect(r"^ RSS .* compiler ").expect(
        r"Hottest threads \(T\) .* Memory \(R\)"
    )
    screen.expect(r"RSS +\d+M [▁-█]{5}")
    assert set(re.findall(r'Safepoint "(\w+)"', log.read_text())) <= {"Cleanup", "ICBufferFull"}
    screen.press("3").expect(r"queue \d").quit()
    assert "PrintCompileQueue" in log.read_text()
