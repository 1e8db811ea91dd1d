"""Runs programs, and measures their time, CPU, memory and output."""

import contextlib
import fcntl
import os
import pty
import re
import statistics
import struct
import subprocess
import termios
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import wait_for


class Run(NamedTuple):
    seconds: float
    rss: int


class Load(NamedTuple):
    cpu: float  # cores
    rss: int
    written: float  # bytes a second


def report(what: str, figures: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'}  {what}: {figures}", flush=True)


def report_figure(what: str, figures: str) -> None:
    """Prints a figure that has no target to meet."""
    print(f"        {what}: {figures}", flush=True)


def rss_of(pid: int) -> int:
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def run(*command: object, times: int = 5) -> Run:
    """The median wall time and peak RSS of a command that ends. GNU time forks it, so the RSS is not Python's."""
    words = list(map(str, command))
    peak = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    assert peak.returncode in (0, 3), peak.stderr
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        subprocess.run(words, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return Run(statistics.median(seconds), int(peak.stderr.split()[-1]) * 1024)


def cpu_of(pid: int, thread: str = "") -> float:
    """Seconds used so far by a process, or by its threads of that name."""
    if not thread:
        return time.clock_gettime((~pid << 3) | 2)  # the kernel's id for the CPU clock of a process
    tasks = [task for task in Path(f"/proc/{pid}/task").iterdir() if (task / "comm").read_text().startswith(thread)]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


class OnTerminal:
    """A program on a terminal of 120 by 40, whose output is counted."""

    def __init__(self, *command: object) -> None:
        self.terminal, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        environment = {**os.environ, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=inner, stdout=inner, stderr=inner, env=environment
        )
        self.pid, self.written, self.recent = self.process.pid, 0, b""
        os.close(inner)
        threading.Thread(target=self.drain, daemon=True).start()

    def drain(self) -> None:
        with contextlib.suppress(OSError):
            while chunk := os.read(self.terminal, 65536):
                self.written += len(chunk)
                self.recent = self.recent[-65536:] + chunk
        os.close(self.terminal)

    def until(self, text: str, keys: str = "") -> float:
        """Types the keys, and returns the seconds until the program has written the text."""
        start = time.perf_counter()
        os.write(self.terminal, keys.encode())
        wait_for(lambda: text.encode() in self.recent, text)
        return time.perf_counter() - start

    def end(self) -> None:
        self.process.terminate()
        self.process.wait()


@contextlib.contextmanager
def ending(*programs) -> Iterator[tuple]:
    try:
        yield programs
    finally:
        for program in programs:
            program.end()


def loads(*commands: list, seconds: int = 30, settling: int = 12) -> list[Load]:
    """Runs the commands side by side, and measures them once they have settled."""
    with ending(*(OnTerminal(*command) for command in commands)) as programs:
        time.sleep(settling)
        before = [(cpu_of(each.pid), each.written) for each in programs]
        time.sleep(seconds)
        return [
            Load(
                (cpu_of(each.pid) - cpu) / seconds,
                rss_of(each.pid),
                (each.written - written) / seconds,
            )
            for each, (cpu, written) in zip(programs, before, strict=True)
        ]
