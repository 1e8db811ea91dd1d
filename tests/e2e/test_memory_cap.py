"""Under a cap on its memory, jittop gives the right answer or names memory as the cause."""

import json
import lzma
import subprocess

import pytest
from harness import BUILD, FIXTURES, JITTOP, MIB, ROOT, program

pytestmark = pytest.mark.skipif(BUILD.name != "default", reason="a sanitizer reserves more than any cap")

TABLE = FIXTURES / "hotspot" / "memory-25.txt"
AMPLE = 512 * MIB


def capped(cap, *arguments):
    command = ["prlimit", f"--as={cap}", "--core=0", JITTOP, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=90)


def least_cap(is_enough, low=0, high=AMPLE):
    while high - low > MIB // 8:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


@pytest.fixture(scope="module")
def floor():
    """With less, the loader fails before jittop runs."""
    return least_cap(lambda cap: capped(cap, "--version").returncode == 0) + MIB // 2


def saved(*rows):
    return json.dumps({"schema": 1, "targets": [{"id": "a", "panes": {"memstat": {"rows": rows}}}]}).encode()


def long_tag():
    log = (ROOT / "tests" / "fuzz" / "corpus" / "logcompilation" / "main").read_bytes()
    assert b"<tty>" in log
    return log.replace(b"<tty>", b"<tty><note text='" + b"x" * MIB + b"'/>", 1)


def wide_xz():
    return lzma.compress(TABLE.read_bytes(), filters=[{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 64 * MIB}])


def wide_zstd():
    command = [program("zstd"), "--long=26"]
    return subprocess.run(command, input=TABLE.read_bytes(), capture_output=True, check=True).stdout


FILES = {
    "jansson": lambda: saved({"key": "1", "peak": 1, "unknown": [{}] * 30_000}),
    "expat": long_tag,
    "zstd and SQLite": (FIXTURES / "recordings" / "version-1.jittop").read_bytes,
    "libarchive's xz": wide_xz,
    "libarchive's zstd": wide_zstd,
}


@pytest.mark.parametrize("library", FILES)
def test_a_failed_allocation_is_never_told_as_damage(library, floor, tmp_path):
    path = tmp_path / "file"
    path.write_bytes(FILES[library]())
    arguments = ["snapshot", path, "--format", "json"]
    whole = json.loads(capped(AMPLE, *arguments).stdout)["targets"][0]["panes"]
    refusals = []

    def is_enough(cap):
        result = capped(cap, *arguments)
        assert "damaged" not in result.stdout + result.stderr, cap
        if result.returncode == 0:
            assert json.loads(result.stdout)["targets"][0]["panes"] == whole, cap
            return True
        assert result.returncode == 1 and "out of memory" in result.stderr, (cap, result.stderr)
        refusals.append(result.stderr.splitlines()[-1])
        return False

    needed = least_cap(is_enough, floor)
    for cap in range(floor, needed, (needed - floor) // 12):
        is_enough(cap)
    assert any(line.startswith("jittop: out of memory; raise the limit (ulimit -v") for line in refusals)


def test_a_saved_snapshot_is_read_under_a_cap_that_no_tree_of_it_would_fit(floor, tmp_path):
    path = tmp_path / "saved.json"
    figures = {f"new{column}": column for column in range(20)}
    path.write_bytes(saved(*({"key": str(i), "method": f"a.B::m{i}", "peak": i, **figures} for i in range(30_000))))
    result = capped(floor + 48 * MIB, "snapshot", path, "--pane", "memstat", "--top", 1, "--format", "json")
    assert result.returncode == 0, result.stderr
    table = json.loads(result.stdout)["targets"][0]["panes"]["memstat"]
    assert (table["total_rows"], table["rows"][0]["method"]) == (30_000, "a.B::m29999")
