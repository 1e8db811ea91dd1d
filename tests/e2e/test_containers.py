"""The column `container`, for programs in real namespaces and cgroups that are laid out as a runtime would."""

import json
import os
import subprocess

import pytest
from harness import BUILD, JITTOP, as_root, jittop, rows
from harness.cgroups import await_empty, inside
from harness.pods import Node, Pod

pytestmark = as_root

EXAMPLE = BUILD / "tui" / "jittop-probe-example"
ID = "3f4e5a6b7c8d" + "0" * 52
NAME = "prod/shop-7d9f-x2k/app"


def container_of(target):
    return rows(target, "targets")[0]["container"]


@pytest.fixture
def pod(tmp_path):
    return Pod(tmp_path, "shop-7d9f-x2k", "prod")


@pytest.fixture
def in_pod(pod, spawn):
    def start(**options):
        return spawn(*pod.container("app", {"/example": EXAMPLE, "/jittop": JITTOP}), "/example", **options)

    return start


@pytest.fixture
def docker_cgroup(limited_cgroup):
    scope = limited_cgroup / f"docker-{ID}.scope"
    scope.mkdir()
    yield scope
    await_empty(scope)
    scope.rmdir()


def test_the_list_has_the_column_where_a_target_is_in_a_container(pod, spawn, tmp_path):
    node = Node(spawn, tmp_path)
    spawn(*node.enter, EXAMPLE)
    assert "CONTAINER" not in subprocess.check_output([*node.enter, JITTOP, "list"], text=True)
    spawn(*node.enter, *pod.container("app", {"/example": EXAMPLE}), "/example")
    listed = subprocess.check_output([*node.enter, JITTOP, "list"], text=True)
    assert "CONTAINER" in listed and listed.count(NAME) == 1


def test_a_pods_name_reaches_a_client_and_a_recording(in_pod, serve, tmp_path):
    target = in_pod()
    server = serve(target)
    assert rows(server.url, "targets", *server.login)[0]["container"] == NAME
    recording = tmp_path / "night.jittop"
    jittop("record", target, "--output", recording, "--for", "300ms", "--interval", "100ms")
    assert container_of(recording) == NAME


def test_nothing_is_named_on_the_host_or_in_jittops_own_container(in_pod, spawn):
    assert container_of(spawn(EXAMPLE)) is None
    target = in_pod()
    entered = ["nsenter", f"--target={target.pid}", "--mount", "--uts", "--cgroup", "/jittop"]
    printed = subprocess.check_output([*entered, "snapshot", str(target), "--pane=targets", "--format=json"])
    assert json.loads(printed)["targets"][0]["panes"]["targets"]["rows"][0]["container"] is None


def test_a_docker_container_has_its_id_and_a_chosen_host_name(docker_cgroup, spawn, tmp_path):
    assert container_of(spawn(*inside(docker_cgroup), EXAMPLE)) == "3f4e5a6b7c8d"
    for hostname, expected in [("shop", "shop (3f4e5a6b7c8d)"), (os.uname().nodename, "3f4e5a6b7c8d")]:
        file = tmp_path / f"hostname-{hostname}"
        file.write_text(f"{hostname}\n")
        script = f'mount --bind {file} /etc/hostname && exec "$0"'
        target = spawn(*inside(docker_cgroup), "unshare", "--mount", "--uts", "sh", "-c", script, EXAMPLE)
        assert container_of(target) == expected


def test_the_environment_names_a_pod_with_hosts_of_its_own_and_gives_nothing_else(in_pod, pod):
    (pod.directory / "etc-hosts").write_text("127.0.0.1 localhost\n")
    target = in_pod(env={**os.environ, "HOSTNAME": "shop-0", "KUBERNETES_SERVICE_HOST": "a", "PASSWORD": "hunter2"})
    assert container_of(target) == "prod/shop-0/app"
    assert "hunter2" not in jittop("snapshot", target, "--format", "json").stdout


@pytest.mark.parametrize("odd", ["fifo", "link out of its root"])
def test_an_odd_file_is_passed_over(in_pod, pod, tmp_path, odd):
    namespace = pod.account / "namespace"
    namespace.unlink()
    if odd == "fifo":
        os.mkfifo(namespace)
    else:
        (tmp_path / "outside").write_text("outside")
        namespace.symlink_to(tmp_path / "outside")
    assert container_of(in_pod()) == "shop-7d9f-x2k/app"
