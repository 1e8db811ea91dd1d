"""The size of a recording, and moving about in it."""

import contextlib
import os
import sqlite3
import struct
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from bench.measuring import ending, report, run
from bench.targets import compilers, scale
from harness import JITTOP, document, jittop
from harness.java import ARMED

HOUR = 3600
# When a chain ends, from docs/recording-format.md.
LONGEST_CHAIN, CHAIN_TO_ITS_START = 1800, 2
COMPARED_SAMPLES = 20  # some panes are read only every 10 s


class Sample(NamedTuple):
    number: int
    chain: int
    seconds: float  # from the first
    stored: int
    unpacked: int

    @property
    def is_whole(self) -> bool:
        return self.number == self.chain


def samples_in(file: Path) -> list[Sample]:
    with contextlib.closing(sqlite3.connect(file)) as database:
        rows = database.execute("SELECT number, chain, time, frame FROM samples ORDER BY number").fetchall()
    return [
        Sample(number, chain, (moment - rows[0][2]) / 1e6, len(frame), struct.unpack_from("<I", frame, 4)[0])
        for number, chain, moment, frame in rows
    ]


def bytes_in_an_hour(file: Path, fresh: Path) -> float:
    """All but the whole samples is scaled by the number of samples. An hour has as many whole ones as its chains need,
    each as large as the largest in the file or in `fresh`, which was recorded after it."""
    samples = samples_in(file)
    wholes = [sample for sample in samples if sample.is_whole]
    changes = [sample for sample in samples if not sample.is_whole]
    stored = (file.stat().st_size - sum(whole.stored for whole in wholes)) / len(changes)
    unpacked = sum(change.unpacked for change in changes) / len(changes)
    chain = min(LONGEST_CHAIN, CHAIN_TO_ITS_START * wholes[0].unpacked / unpacked)
    largest = max(whole.stored for whole in [*wholes, samples_in(fresh)[0]])
    return HOUR * stored + HOUR / chain * largest


def json_through_zstd(file: Path, first: Sample, count: int) -> int:
    """The size of so many samples as JSON, compressed with a window that holds several of them."""
    words = [JITTOP, "snapshot", file, "--at", f"{first.seconds + 0.001:.3f}s", "--count", count, "--detail"]
    with subprocess.Popen([*map(str, words), "--format", "json"], stdout=subprocess.PIPE) as printer:
        packed = subprocess.run(["zstd", "-9", "--long=28"], stdin=printer.stdout, capture_output=True, check=True)
    assert printer.returncode == 0
    return len(packed.stdout)


def times_as_large_as_json(file: Path) -> float:
    """What the last samples of the first chain add to a stream of JSON, over what they add to the recording."""
    start, *compared = [sample for sample in samples_in(file) if sample.chain == 1][-COMPARED_SAMPLES - 1 :]
    added = json_through_zstd(file, start, 1 + len(compared)) - json_through_zstd(file, start, 1)
    return added / sum(sample.stored for sample in compared)


def compiles_at(file: Path, *moment: str) -> int:
    [target] = document("snapshot", file, "--pane", "targets", *moment)["targets"]
    return target["panes"]["targets"]["rows"][0]["compiles"]


def methods_in(file: Path) -> int:
    """Fails unless the last sample has the panes that make a recording large."""
    panes = document("snapshot", file, "--top", "1")["targets"][0]["panes"]
    for pane in ["memstat", "methods", "compiles", "deopts", "profile"]:
        assert panes[pane]["state"] == "ok", f"{pane}: {panes[pane]}"
    assert min(panes[pane]["total_rows"] for pane in ["memstat", "methods"]) > 10000
    return panes["memstat"]["total_rows"]


def record_an_hour(work: Path, what: str, reloading: int, least_rate: int) -> None:
    """Records for $MINUTES with the defaults, after a minute of warm-up, and scales that to an hour."""
    minutes = float(os.environ.get("MINUTES", "3"))
    file, fresh = work / f"{reloading}.jittop", work / f"{reloading}-fresh.jittop"
    with ending(compilers(work, 24, *ARMED, reloading=reloading)) as [target]:
        time.sleep(60)
        jittop("record", target, "--output", file, "--for", f"{minutes}m", timeout=None)
        jittop("record", target, "--output", fresh, "--for", "15s")
    samples = samples_in(file)
    assert [sample.number for sample in samples] == list(range(1, len(samples) + 1)), "samples are missing"
    assert len(samples) >= 0.9 * 60 * minutes, f"only {len(samples)} samples in {minutes:g} minutes"
    rate = (compiles_at(file) - compiles_at(file, "--at", "0s")) / samples[-1].seconds
    assert rate >= least_rate, f"only {rate:.0f} compiles a second"
    size = bytes_in_an_hour(file, fresh) / 1e6
    load = f"{methods_in(file)} memstat rows, {rate:.0f} compiles a second"
    own = f"{size:.1f} MB, scaled from {file.stat().st_size / 1e6:.2f} MB for {len(samples)} samples ({load})"
    peer = f"{COMPARED_SAMPLES} of them add {times_as_large_as_json(file):.1f} times as much to JSON through zstd"
    report(what, f"{own}; {peer}", size <= 20)


def recording(work: Path) -> None:
    record_an_hour(work, "an hour's recording", reloading=10**6, least_rate=0)


def churn(work: Path) -> None:
    record_an_hour(work, "an hour's recording of a JIT that never rests", reloading=60, least_rate=100)


def seek(work: Path) -> None:
    own, peer = scale("recording", work / "day.jittop"), run("cksum", work / "day.jittop").seconds * 1e3
    size = (work / "day.jittop").stat().st_size / 1e6
    figures = f"{own['seek']:.0f} ms at worst in {size:.0f} MB, against cksum's {peer:.0f} ms"
    report("a seek in a day's recording", figures, own["seek"] < 100)
