"""Finding JVMs: without hsperfdata, of other users, in containers and under a memory limit."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import JITTOP, MIB, Stream, as_root, document, jittop, refusal, rows
from harness.cgroups import inside, kill_over
from harness.java import any_jdk, homes, on_jdks

NOBODY = {"user": 65534, "group": 65534, "extra_groups": [], "cwd": "/"}


def listed(pid, **options):
    found = [target for target in document("list", **options)["targets"] if target["pid"] == pid]
    return found[0]["panes"]["targets"]["rows"][0]


@on_jdks(8, 11, 17, 21, 25, newer=True)
def test_a_jvm_is_listed_with_or_without_hsperfdata(jvm, jdk):
    plain, bare = jvm(jdk, "Idle"), jvm(jdk, "Idle", "-XX:-UsePerfData")
    row = listed(plain.pid)
    assert row["name"] == "Idle" and row["version"].startswith(str(jdk) if jdk > 8 else "1.8")
    assert row["rss"] > 10 * MIB and row["compiles"] >= 0 and row["jit_cpu"] is None
    row = listed(bare.pid)
    assert (row["name"], row["compiles"]) == ("Idle", None) and row["note"]
    assert jdk == 8 or ("hsperfdata" in row["note"] and rows(bare, "codecache"))
    bare.assert_unharmed()


def test_rates_come_from_two_looks(jvm):
    target = jvm(any_jdk(), "JavacLoop", arguments=["60"])
    row = rows(target, "targets")[0]
    assert row["jit_cpu"] > 0 and row["compile_rate"] > 0 and 0 < row["code_cache"] < 1


def test_names_and_ids(jvm, tmp_path, classes):
    name = f"app{os.getpid()}"
    subprocess.run(
        [homes()[any_jdk()] / "bin/jar", "cfe", tmp_path / f"{name}.jar", "Idle", "-C", classes, "Idle.class"],
        check=True,
    )
    first, second = (jvm(any_jdk(), "ignored", "-jar", tmp_path / f"{name}.jar") for _ in range(2))
    found = document("snapshot", f"name:{name.upper()}", first.pid, "--pane", "targets")["targets"]
    assert sorted(target["pid"] for target in found) == sorted([first.pid, second.pid])
    assert {target["name"] for target in found} == {f"{name}.jar"} and found[0]["id"] != found[1]["id"]
    assert "matches 2 targets" in refusal("ceiling", "set", name, "*", "--exclude")
    assert document("snapshot", found[0]["pid"], "--pane", "targets")["targets"][0]["id"] == found[0]["id"]


@as_root
def test_root_changes_another_users_jvm(jvm, public_java):
    target = jvm(any_jdk(), "Idle", java=public_java, **NOBODY)
    assert listed(target.pid)["user"] == "nobody"
    jittop("ceiling", "set", target, "a.B::c", "--nodes", "15000")
    assert rows(target, "ceilings")[0]["value"] == 15000
    target.assert_unharmed()


@as_root
def test_another_user_sees_the_jvm_and_why_it_cannot_be_read(jvm, public):
    target = jvm(any_jdk(), "Idle")
    options = {**NOBODY, "executable": shutil.copy(JITTOP, public)}
    row = listed(target.pid, **options)
    assert (row["name"], row["access"], row["compiles"]) == ("Idle", "proc", None)
    assert row["rss"] > 0 and "belongs to root" in row["note"]
    assert "run jittop as that user or as root" in refusal("snapshot", target, **options)
    target.assert_unharmed()


@as_root
@on_jdks(11, 25)
def test_a_jvm_in_its_own_pid_and_mount_namespaces(confined, jdk):
    if subprocess.run(["unshare", "--pid", "--fork", "--mount", "true"]).returncode:
        pytest.skip("namespaces are not available")
    outer = confined(jdk, "Idle", wrapper=["unshare", "--pid", "--kill-child=TERM", "--mount-proc"])
    pid = int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
    assert listed(pid)["compiles"] > 0
    jittop("ceiling", "set", pid, "a.B::c", "--nodes", "15000")
    assert rows(pid, "ceilings")[0]["pattern"] == "a.B::c"
    assert sorted(os.listdir(f"/proc/{pid}/root/tmp")) == [".java_pid1", "hsperfdata_root"]
    outer.assert_unharmed()


def test_the_cgroups_limit_and_headroom(limited_cgroup, jvm, configure):
    target = jvm(any_jdk(), "Idle", wrapper=inside(limited_cgroup))
    configure("[alerts]\nmemory-headroom = 99.9%\n")
    found = document("snapshot", target, "--pane", "targets")["targets"][0]
    row = found["panes"]["targets"]["rows"][0]
    assert row["memory_limit"] == 512 * MIB and 256 * MIB < row["headroom"] < 511 * MIB
    assert [alert["rule"] for alert in found["alerts"]] == ["memory-headroom"]


@as_root
def test_a_sidecar_sees_the_limit_through_the_jvms_own_mount(limited_cgroup, jvm):
    """As in a pod, each of the two has a cgroup namespace, and a mount that shows only its own cgroup."""
    v1 = (limited_cgroup / "memory.limit_in_bytes").exists()
    mount = "umount -R /sys/fs/cgroup; mount -t " + ("cgroup -o memory" if v1 else "cgroup2") + " none /sys/fs/cgroup"
    container = ["unshare", "--cgroup", "--mount", "sh", "-c", f'set -e; {mount}; exec "$@"', "sh"]
    target = jvm(any_jdk(), "Idle", wrapper=[*inside(limited_cgroup), *container])
    sibling = limited_cgroup.with_name(f"{limited_cgroup.name}-sidecar")
    sibling.mkdir()
    try:
        command = [JITTOP, "snapshot", str(target), "--pane", "targets", "--format", "json"]
        printed = subprocess.check_output([*inside(sibling), *container, *command])
    finally:
        sibling.rmdir()
    [row] = json.loads(printed)["targets"][0]["panes"]["targets"]["rows"]
    assert row["memory_limit"] == 512 * MIB and 256 * MIB < row["headroom"] < 511 * MIB


def test_file_cache_in_use_is_headroom(limited_cgroup, jvm, tmp_path):
    target = jvm(any_jdk(), "Idle", wrapper=inside(limited_cgroup))
    file = tmp_path / "cached"
    fill = f"dd if=/dev/zero of={file} bs=1M count=440 conv=fsync; cat {file} {file} {file} >/dev/null"
    subprocess.run([*inside(limited_cgroup), "sh", "-c", fill], check=True, capture_output=True)
    active = int(re.search(r"^active_file (\d+)", (limited_cgroup / "memory.stat").read_text(), re.M)[1])
    found = document("snapshot", target, "--pane", "targets")["targets"][0]
    file.unlink()
    if active < 300 * MIB:
        pytest.skip("the kernel did not keep the file as active cache")
    assert found["panes"]["targets"]["rows"][0]["headroom"] > 400 * MIB and found["alerts"] == []


def test_a_cgroup_near_its_limit_is_refused_a_recording(limited_cgroup, jvm):
    target = jvm(any_jdk(17), "Idle", wrapper=inside(limited_cgroup))
    limit = next(path for name in ["memory.max", "memory.limit_in_bytes"] if (path := limited_cgroup / name).exists())
    limit.write_text(str(512 * MIB - rows(target, "targets")[0]["headroom"] + 32 * MIB))
    assert "cgroup has" in refusal("snapshot", target, "--pane", "profile", "--exact")
    target.assert_unharmed()


@on_jdks(21)
def test_a_real_oom_kill_is_told(limited_cgroup, jvm, jdk):
    target = jvm(jdk, "Hog", wrapper=inside(limited_cgroup))
    kill_over(limited_cgroup, 180 * MIB)
    with Stream(target, "--pane", "targets,compiles", interval="50ms") as stream:
        target.send()
        ending = next(sample["ending"] for sample in stream if sample["state"] == "gone")
    assert "compiling Hog::hog" in ending and "of the cgroup's 180M left" in ending and "counted an OOM kill" in ending
