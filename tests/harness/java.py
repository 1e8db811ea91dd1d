"""Finds JDKs, builds the workloads, and runs JVMs."""

import functools
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from workloads import generate

from harness import CACHE, ROOT, jar, missing, wait_for

QUICK_RELEASES = {17, 21, 22, 25}
ARMED = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=MemStat,*.*"]
# What a JVM compiles while it starts differs from run to run.
COMPILED_MAIN = ["-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Idle::main"]


@functools.cache
def homes():
    """Each JDK that can be found, by release."""
    candidates = [*CACHE.glob("jdk/*"), *Path("/usr/lib/jvm").glob("*"), Path(os.environ.get("JAVA_HOME", "/none"))]
    on_path = [Path(javac).resolve().parents[1] for javac in [shutil.which("javac")] if javac]
    found = {}
    for home in candidates + on_path:
        if (home / "bin" / "javac").exists():
            banner = subprocess.run([home / "bin" / "java", "-version"], capture_output=True, text=True).stderr
            if match := re.search(r'version "(?:1\.)?(\d+)', banner):
                found.setdefault(int(match[1]), home)
    return found


def tool(release, name):
    if release not in homes():
        missing(f"JDK {release}")
    return str(homes()[release] / "bin" / name)


def on_jdks(*releases, newer=False, quick=None):
    """Runs a test on these releases and, with `newer`, on every other one found that is not older.

    Without --full, it runs on the oldest and the newest of those that CI has. A long test names one as `quick`.
    """
    others = {release for release in homes() if newer and release >= min(releases)} - {8, 11, 23, 24}
    usual = sorted(QUICK_RELEASES & {*releases} | others)
    always = {quick} if quick else {*usual[:1], *usual[-1:]}
    return pytest.mark.parametrize(
        "jdk",
        [
            pytest.param(release, marks=[] if release in always else [pytest.mark.slow])
            for release in sorted({*releases} | others)
        ],
    )


def any_jdk(oldest=11):
    usable = [release for release in homes() if release >= oldest]
    return max(usable) if usable else missing(f"JDK {oldest} or later")


def scala():
    return [jar(f"scala-{part}") for part in ("compiler", "library", "reflect")]


def build_workloads(directory):
    for name, source in generate.sources().items():
        (directory / f"{name}.java").write_text(source)
    for source in (ROOT / "tests" / "workloads").glob("*.java"):
        shutil.copy(source, directory)
    newest = any_jdk()
    modern = directory / "FalseListener.java"
    javac = [tool(newest, "javac"), "-nowarn", "-Xlint:-options", "-encoding", "UTF-8", "-d", directory]
    subprocess.run([*javac, "--release", "8", *(set(directory.glob("*.java")) - {modern})], check=True)
    if newest >= 17:
        subprocess.run([*javac, "--release", "17", modern], check=True)


class Program:
    """A process whose output goes to a file, and whose standard input stays open."""

    def __init__(self, command, log, ready="READY", **options):
        self.log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                list(map(str, command)), stdin=subprocess.PIPE, stdout=output, stderr=output, **options
            )
        self.pid = self.process.pid
        if ready:
            self.wait_to_print(ready)

    def __str__(self):
        return f"pid:{self.pid}"

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_to_print(self, text, timeout=60):
        wait_for(lambda: text in self.output() or not self.alive(), lambda: f"{text} in {self.output()}", timeout)
        assert text in self.output()

    def send(self, line="go"):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def alive(self):
        return self.process.poll() is None

    def state(self):
        return Path(f"/proc/{self.pid}/stat").read_text().rsplit(")", 1)[1].split()[0]

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)
        wait_for(lambda: self.state() == "T", "the process to stop")

    def peak_rss(self):
        return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) * 1024

    def end(self):
        if not self.alive():
            return
        self.process.terminate()
        self.process.send_signal(signal.SIGCONT)
        try:
            self.process.communicate(timeout=3)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.communicate()


class Jvm(Program):
    def __init__(self, release, classes, log, main, *flags, arguments=(), wrapper=(), **options):
        self.release = release
        self.answers = []
        java = options.pop("java", None) or tool(release, "java")
        classes = ":".join(map(str, [classes, *options.pop("jars", [])]))
        super().__init__([*wrapper, java, *flags, "-cp", classes, main, *arguments], log, **options)

    def jcmd(self, *words):
        command = [tool(self.release, "jcmd"), "-J-XX:TieredStopAtLevel=1", str(self.pid), *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout

    def directives(self):
        return self.jcmd("Compiler.directives_print")

    def listens(self):
        return Path(f"/tmp/.java_pid{self.pid}").exists()

    def assert_unharmed(self):
        """For Idle: it still runs Java code, and has printed nothing of its own."""
        self.answers.append(f"ALIVE check {len(self.answers)}")
        self.send(self.answers[-1].removeprefix("ALIVE "))
        self.wait_to_print(self.answers[-1])
        assert [line for line in self.output().splitlines() if "Picked up" not in line] == ["READY", *self.answers]

    def c2_is_done_with(self, method):
        """C1 took the method over, or C2's code replaced C1's. Needs -XX:+PrintCompilation.

        C1's code is of tier 2, not 3, if C2's queue was long. Tier 3 may replace that too, before C2 starts.
        """
        taken_over = rf" 1 +{method} "
        replaced = rf" 4 +{method} (?s:.*) [23] +{method} .*made not entrant"
        return re.search(f"{taken_over}|{replaced}", self.output()) is not None

    def run_hog(self, method="Hog::hog"):
        """Lets Hog run until C2 is done with it, one way or the other."""
        self.send()
        wait_for(lambda: self.c2_is_done_with(method) or not self.alive(), "the compile of Hog", 120)
        assert self.alive(), self.output()[-2000:]
