"""The manifests, run as they are written in namespaces that stand in for a node. No cluster takes part."""

import json
import os
import re

import pytest
from harness import MIB, as_root, jittop, wait_for
from harness.cgroups import await_empty, inside
from harness.guarding import OWN_PIDS, check_results
from harness.java import on_jdks
from harness.pods import Node, Pod, documents, jittop_container

URL = "https://localhost:7878"
HOG = f"{URL}#Hog"
CEILING = ["ceiling", "set", HOG, "a.B::c", "--nodes", "15000"]


def daemon_set():
    [found] = [each for each in documents("daemonset.yaml") if each["kind"] == "DaemonSet"]
    return found["spec"]["template"]["spec"]


def added_capabilities(spec):
    return jittop_container(spec)["securityContext"]["capabilities"]["add"]


def attaching_daemon_set():
    """kubectl merges the containers by name, and replaces these two lists whole."""
    spec = daemon_set()
    patch = documents("attach.patch.yaml")[0]["spec"]["template"]["spec"]
    jittop_container(spec)["args"] = jittop_container(patch)["args"]
    added_capabilities(spec)[:] = added_capabilities(patch)
    return spec


def without(capability, spec):
    added_capabilities(spec).remove(capability)
    return spec


@pytest.fixture
def jittops_cgroup(limited_cgroup):
    """Beside the JVM's, so that jittop's own mount does not show that one."""
    sibling = limited_cgroup.with_name(f"{limited_cgroup.name}-jittop")
    sibling.mkdir()
    yield sibling
    await_empty(sibling)
    sibling.rmdir()


class Scene(Node):
    """A node with a JVM's pod and the DaemonSet's."""

    def __init__(self, spawn, directory, classes, jvms_cgroup, jittops_cgroup):
        super().__init__(spawn, directory)
        self.classes, self.jvms_cgroup, self.jittops_cgroup = classes, jvms_cgroup, jittops_cgroup
        self.shop = Pod(directory, "shop-7d9f-x2k", "prod")

    def start_jvm(self, release, launcher=()):
        wrapper = [*inside(self.jvms_cgroup), *OWN_PIDS]
        return self.run_jvm(self.shop, release, self.classes, "CheckedHog", wrapper=wrapper, launcher=launcher)

    def start_daemon(self, spec):
        jittop_container(spec)["args"].append("--compile-memory=64M")
        return self.run_jittop(Pod(self.directory, "jittop-b5q", "jittop"), spec, wrapper=inside(self.jittops_cgroup))


@pytest.fixture
def node(limited_cgroup, jittops_cgroup, spawn, tmp_path, classes):
    return Scene(spawn, tmp_path, classes, limited_cgroup, jittops_cgroup)


def test_the_daemon_set_asks_for_no_more_than_is_tried():
    spec = daemon_set()
    security = jittop_container(spec)["securityContext"]
    assert [key for key in spec if key.startswith("host")] == ["hostPID"]
    assert not any("hostPath" in volume for volume in spec["volumes"])
    assert spec["automountServiceAccountToken"] is False
    assert security["capabilities"] == {"drop": ["ALL"], "add": ["SYS_PTRACE", "DAC_READ_SEARCH"]}
    assert (security["privileged"], security["allowPrivilegeEscalation"]) == (False, False)
    assert security["readOnlyRootFilesystem"] and security["seccompProfile"] == {"type": "RuntimeDefault"}


def test_the_patch_changes_no_other_argument():
    plain, attaching = (set(jittop_container(spec)["args"]) for spec in (daemon_set(), attaching_daemon_set()))
    assert (plain - attaching, attaching - plain) == ({"--no-attach"}, {"--allow-changes"})


def test_the_manifests_name_this_version():
    image = jittop("--version").stdout.strip().replace(" ", ":")
    assert jittop_container(daemon_set())["image"] == image
    assert jittop_container(documents("sidecar.yaml")[0]["spec"])["image"] == image


@as_root
@pytest.mark.slow
@on_jdks(17, 21, 25)
def test_the_daemon_set_lists_reads_and_guards(node, jdk):
    server = node.start_daemon(daemon_set())
    target = node.start_jvm(jdk)
    server.wait_to_print("guarding it")
    panes = node.snapshot(HOG, "codecache")["panes"]
    [row] = panes["targets"]["rows"]
    assert (row["container"], row["user"], row["memory"]) == ("prod/shop-7d9f-x2k/app", "1000", True)
    assert row["memory_limit"] == 512 * MIB and 256 * MIB < row["headroom"] < 511 * MIB
    assert sum(heap["used"] for heap in panes["codecache"]["rows"]) > 0
    target.send()
    server.wait_to_print("stopped the compile of Hog::hog", 120)
    check_results(target)
    wait_for(lambda: "guard-stop" in [alert["rule"] for alert in node.snapshot(HOG)["alerts"]], "the next sample")
    [entry] = wait_for(lambda: list(node.directory.glob("kubelet/pods/*/volumes/state/guard/*.json")), "the entry")
    assert json.loads(entry.read_text())["method"] == "Hog::hog"
    assert os.listdir(target.tmp) == ["hsperfdata_shop"]


@as_root
@pytest.mark.slow
@pytest.mark.parametrize("capability", added_capabilities(daemon_set()))
def test_without_a_capability_the_guard_names_it(node, capability):
    node.start_jvm(21)
    server = node.start_daemon(without(capability, daemon_set()))
    server.wait_to_print("cannot guard it")
    assert f"without CAP_{capability};" in server.output()
    [row] = node.snapshot(HOG)["panes"]["targets"]["rows"]
    assert row["memory"] is False and f"without CAP_{capability};" in row["note"]


@as_root
@pytest.mark.slow
def test_with_the_patch_ceilings_are_set_and_the_guard_remembers(node):
    server = node.start_daemon(attaching_daemon_set())
    first = node.start_jvm(21)
    server.wait_to_print("guarding it")
    first.send()
    server.wait_to_print("stopped the compile of Hog::hog", 120)
    second = node.start_jvm(21)
    server.wait_to_print("set an exclusion on Hog::hog")
    url = URL + "#" + re.search(r"(\d+) \(CheckedHog\): set an exclusion", server.output())[1]
    node.snapshot(url)
    assert node.client("ceiling", "set", url, "a.B::c", "--nodes", "15000").returncode == 0
    ceilings = node.snapshot(url, "ceilings")["panes"]["ceilings"]["rows"]
    assert {(row["pattern"], row["owner"]) for row in ceilings} == {("Hog::hog", "guard"), ("a.B::c", "jittop")}
    assert sorted(os.listdir(second.tmp)) == [".java_pid1", "hsperfdata_shop"]


def start_with_own_tmp(node, release, mode):
    """As in an image that gives /tmp to its user, or in a user namespace, where no folder is the node's root's."""
    target = node.start_jvm(release)
    os.chown(target.tmp, 1000, 1000)
    target.tmp.chmod(mode)
    return target


@as_root
@pytest.mark.slow
@pytest.mark.parametrize("capability", ["KILL", "CHOWN", "DAC_OVERRIDE"])
def test_without_a_capability_of_the_patch_a_ceiling_names_it(node, capability):
    target = start_with_own_tmp(node, 21, 0o755)
    spec = without(capability, attaching_daemon_set())
    added_capabilities(spec).append("DAC_READ_SEARCH")
    node.start_daemon(spec)
    node.snapshot(HOG)
    assert f"without CAP_{capability};" in node.client(*CEILING).stderr
    assert os.listdir(target.tmp) == ["hsperfdata_shop"] and target.output() == "READY\n"


@as_root
@pytest.mark.slow
@pytest.mark.parametrize("capability", [None, "SETUID", "SETGID"])
def test_a_jvm_in_a_user_namespace_answers_only_its_own_user(node, capability):
    node.start_jvm(21, launcher=["unshare", "--user", "--map-current-user"])
    node.start_daemon(without(capability, attaching_daemon_set()) if capability else attaching_daemon_set())
    node.snapshot(HOG)
    result = node.client(*CEILING)
    assert f"without CAP_{capability};" in result.stderr if capability else result.returncode == 0, result.stderr


@as_root
@pytest.mark.slow
@pytest.mark.parametrize("has_fowner", [True, False])
def test_fowner_removes_jittops_files_from_another_users_sticky_tmp(node, has_fowner):
    target = start_with_own_tmp(node, 21, 0o1777)
    node.start_daemon(attaching_daemon_set() if has_fowner else without("FOWNER", attaching_daemon_set()))
    node.snapshot(HOG)
    assert node.client(*CEILING).returncode == 0
    assert (sorted(os.listdir(target.tmp)) == [".java_pid1", "hsperfdata_shop"]) == has_fowner


@as_root
@pytest.mark.slow
def test_the_sidecar_needs_no_capability_and_may_start_first(node):
    """The node's pid namespace serves as the pod's."""
    spec = documents("sidecar.yaml")[0]["spec"]
    arguments = jittop_container(spec)["args"]
    arguments[arguments.index("name:shop")] = "name:hog"
    node.run_jittop(node.shop, spec, wrapper=inside(node.jittops_cgroup))
    node.run_jvm(node.shop, 21, node.classes, "CheckedHog", wrapper=inside(node.jvms_cgroup))
    url = "http://127.0.0.1:7878"
    [row] = node.snapshot(url)["panes"]["targets"]["rows"]
    assert (row["container"], row["memory_limit"]) == ("prod/shop-7d9f-x2k/app", 512 * MIB)
    assert node.client("ceiling", "set", url, "a.B::c", "--nodes", "15000").returncode == 0
    assert node.snapshot(url, "ceilings")["panes"]["ceilings"]["rows"][0]["pattern"] == "a.B::c"
