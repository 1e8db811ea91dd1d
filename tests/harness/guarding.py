"""What the tests of stops and of the guard share."""

import json
import os
import re
from pathlib import Path

from harness import Stream, wait_for

NO_ATTACH = "-XX:+DisableAttachMechanism"
# The start of a command whose processes are the only ones that it can see.
OWN_PIDS = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]


class EventLog:
    """The file of a guard's --log."""

    def __init__(self, directory, name="events.jsonl"):
        self.path = directory / name

    def events(self, *kinds):
        lines = self.path.read_text().split("\n")[:-1] if self.path.exists() else []
        return [event for event in map(json.loads, lines) if not kinds or event["event"] in kinds]

    def wait(self, kind, count=1):
        """The last of so many events of one kind."""
        wait_for(lambda: len(self.events(kind)) >= count, lambda: f"{count} {kind} among {self.events()}", 120)
        return self.events(kind)[count - 1]


def freeze_in_compile(target, compiler="c2"):
    """Lets Hog run, and stops the JVM while that compiler has its method. Returns the row of that compile."""
    with Stream(target, "--pane", "compiles", "--no-attach", interval="50ms") as stream:
        target.send()
        row = stream.until("compiles", lambda row: (row["method"], row["compiler"]) == ("Hog::hog", compiler))
        target.freeze()
    return row


def check_results(target):
    """For CheckedHog, once it runs."""
    before = target.output().count("RIGHT")
    target.send()
    wait_for(lambda: target.output().count("RIGHT") > before or not target.alive(), target.output, 120)
    assert target.alive() and "WRONG" not in target.output(), target.output()[-2000:]


def thread_status(pid, thread, key):
    return re.search(rf"^{key}:\s+(\S+)", Path(f"/proc/{pid}/task/{thread}/status").read_text(), re.M)[1]


def guard_beside(pid):
    """The pid of the guard that `jittop guard -- COMMAND` has started, which writes to the same standard error."""
    errors = os.readlink(f"/proc/{pid}/fd/2")
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "comm").read_text() == "jittop\n" and os.readlink(process / "fd" / "2") == errors:
                return int(process.name)
        except OSError:
            continue
    return None
