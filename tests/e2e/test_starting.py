"""A JVM that jittop meets while it starts."""

from pathlib import Path

from harness import Stream, as_root
from harness.java import on_jdks, tool

READY_AT = 7


@as_root
@on_jdks(21)
def test_without_a_release_file_the_version_is_learnt_once_the_counters_have_it(jvm, jdk):
    release = Path(tool(jdk, "java")).resolve().parents[1] / "release"
    hidden = ["unshare", "--mount", "sh", "-c", f'mount --bind /dev/null {release} && exec "$@"', "sh"]
    target = jvm(jdk, "Idle", "-Djava.system.class.loader=SlowStart", wrapper=hidden, ready="STARTING")
    # A JVM calls its counters ready a moment before it adds its version. This makes that moment last.
    with open(f"/tmp/hsperfdata_root/{target.pid}", "r+b") as counters:
        counters.seek(READY_AT)
        counters.write(b"\1")
    with Stream(target, "--pane", "targets", "--no-attach", seconds=30) as samples:
        assert not samples.last.get("version")
        target.send()
        assert samples.until("targets", lambda row: row["version"])["version"].startswith(str(jdk))
