"""Runs tests/workloads/spark_queries.py. That is the Python side of Spark, and its JVM ends with it."""

import contextlib
import os
from pathlib import Path

from harness import CACHE, ROOT, missing
from harness.java import tool

HOME = CACHE / "pyspark"


def command():
    if not (HOME / "bin" / "pyspark").exists():
        missing("PySpark")
    return [HOME / "bin" / "python", ROOT / "tests" / "workloads" / "spark_queries.py"]


def environment(release, directory):
    return {
        **os.environ,
        "JAVA_HOME": str(Path(tool(release, "java")).parents[1]),
        "PATH": f"{HOME}/bin:{os.environ['PATH']}",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(directory),
    }


def find_jvm(pid):
    """Python's child is a script at first, which then becomes the driver's JVM."""
    with contextlib.suppress(OSError):
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            if Path(f"/proc/{child}/comm").read_text() == "java\n":
                return int(child)
    return None
