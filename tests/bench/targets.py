"""What the benchmarks run jittop against."""

import contextlib
import json
import subprocess
import time
from pathlib import Path

from harness import BUILD, wait_for
from harness.java import Jvm, scala

JDK = 25
SMALL = ["-Xmx16m", "-XX:+UseSerialGC"]


def jvm(work: Path, main: str, *flags: str, release: int = JDK, **options: object) -> Jvm:
    options.setdefault("cwd", work)
    return Jvm(release, work, work / f"{time.monotonic_ns()}.log", main, *flags, **options)


def count_compiled(target: Jvm) -> int:
    return len({line.split()[3] for line in target.jcmd("Compiler.codelist").splitlines()[1:]})


def compilers(work: Path, release: int, *flags: str, reloading: int = 60) -> Jvm:
    """javac and the Scala compiler in loops, once 20,000 of their methods have been compiled."""
    target = jvm(
        work,
        "Compilers",
        "-XX:CompileThresholdScaling=0.05",
        "-XX:+UseSerialGC",
        *flags,
        release=release,
        jars=scala(),
        arguments=[reloading],
    )
    with contextlib.ExitStack() as unless_warm:
        unless_warm.callback(target.end)
        wait_for(lambda: time.sleep(5) or count_compiled(target) >= 20000, "20,000 methods", 180)
        unless_warm.pop_all()
    return target


def scale(*arguments: object) -> dict:
    return json.loads(
        subprocess.run([BUILD / "tests" / "bench_scale", *arguments], stdout=subprocess.PIPE, check=True).stdout
    )
