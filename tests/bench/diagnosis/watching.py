"""The verdicts that the console would show, one a second."""

import contextlib
import json
import subprocess
from collections.abc import Iterator

from harness import JITTOP


@contextlib.contextmanager
def verdicts_on(target: object) -> Iterator[Iterator[dict]]:
    """They end when the target does."""
    command = [JITTOP, "snapshot", str(target), "--pane", "overview", "--count", "0", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8") as process:
        try:
            yield (json.loads(line)["targets"][0] for line in process.stdout)
        finally:
            process.terminate()
