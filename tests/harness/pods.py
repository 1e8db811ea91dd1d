"""A node and its containers, made of real namespaces, with the files and mounts that a kubelet would give them."""

import json
import os
import shlex
import subprocess
import sys
import uuid
from pathlib import Path

import yaml

from harness import JITTOP, ROOT, wait_for
from harness.guarding import OWN_PIDS
from harness.java import tool
from harness.web import READ_TOKEN, TOKEN

MANIFESTS = ROOT / "share" / "kubernetes"
HOSTS = "# Kubernetes-managed hosts file.\n127.0.0.1\tlocalhost\nfe00::0\tip6-localnet\n10.244.1.5\t{}\n"
# A new network namespace has loopback alone, and that is down.
NODE_INIT = """
import fcntl, socket, struct, sys
SET_FLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
print("READY", flush=True)
sys.stdin.read()
"""


def documents(name):
    return list(yaml.safe_load_all((MANIFESTS / name).read_text()))


def jittop_container(spec):
    [container] = [each for each in spec["containers"] if each["name"] == "jittop"]
    return container


def child_of(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


def only_capabilities(capabilities, user, group):
    """The start of a command that has what a container's securityContext would leave it."""
    kept = ",".join(["-all", *(f"+{name.lower()}" for name in capabilities)])
    ids = [f"--reuid={user}", f"--regid={group}", "--clear-groups"]
    return ["setpriv", "--no-new-privs", f"--bounding-set={kept}", "--inh-caps=-all", *ids]


def mount_own_cgroup():
    v1 = Path("/sys/fs/cgroup/memory").exists()
    return ["mount", "-r", "-t", *(["cgroup", "-o", "memory"] if v1 else ["cgroup2"]), "none", "sys/fs/cgroup"]


def enter_root(root, mounts, passwd):
    """The start of a command that runs on a read-only root with this host's programs, and `mounts` by their place."""
    for folder in ("proc", "sys/fs/cgroup", "old", "etc", "run", "var"):
        (root / folder).mkdir(parents=True)
    (root / "etc" / "passwd").write_text(passwd)
    (root / "var" / "run").symlink_to("/run")
    shared = [Path(name) for name in ("/usr", "/dev", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives")]
    shared += [Path("/etc/ld.so.cache"), *Path("/etc").glob("java-*")]
    steps = [["mount", "--bind", root, root], ["cd", root]]
    for place, source in {**{path: path for path in shared if path.exists()}, **mounts}.items():
        point = root / str(place).lstrip("/")
        point.parent.mkdir(parents=True, exist_ok=True)
        if Path(source).is_dir():
            point.mkdir()
        else:
            point.touch()
        steps.append(["mount", "--rbind", source, point])
    steps += [["mount", "-t", "proc", "none", "proc"], mount_own_cgroup(), ["pivot_root", ".", "old"]]
    steps += [["umount", "--lazy", "/old"], ["mount", "-o", "remount,bind,ro", "/"], ["cd", "/"]]
    script = "; ".join(shlex.join(map(str, step)) for step in steps)
    return ["sh", "-ec", f'{script}; exec "$@"', "sh"]


class Pod:
    def __init__(self, directory, name, namespace):
        self.name = name
        self.directory = directory / "kubelet" / "pods" / str(uuid.uuid4())
        self.account = self.directory / "account"
        (self.account / "..data").mkdir(parents=True)
        (self.account / "..data" / "namespace").write_text(namespace)
        (self.account / "namespace").symlink_to("..data/namespace")
        (self.directory / "etc-hosts").write_text(HOSTS.format(name))

    def container(self, name, mounts, passwd=""):
        """The start of a command that runs in a new container of this pod."""
        run = self.directory / "containers" / name / uuid.uuid4().hex[:8]
        run.parent.mkdir(parents=True, exist_ok=True)
        run.touch()
        from_kubelet = {
            "/etc/hosts": self.directory / "etc-hosts",
            "/termination-log": run,
            "/run/secrets/kubernetes.io/serviceaccount": self.account,
        }
        root = self.directory / f"root-{run.name}"
        return ["unshare", "--mount", "--uts", "--cgroup", *enter_root(root, {**from_kubelet, **mounts}, passwd)]


class Node:
    """Nothing in it can see a process or reach an address outside it."""

    def __init__(self, spawn, directory):
        self.spawn, self.directory = spawn, directory
        init = spawn(*OWN_PIDS, "--net", sys.executable, "-c", NODE_INIT)
        self.enter = ["nsenter", f"--target={child_of(init.pid)}", "--pid", "--net", "--mount"]
        self.secrets = make_secrets(directory / "secrets")

    def run_jvm(self, pod, release, classes, main, *, wrapper=(), launcher=()):
        """As user 1000, with no capability. `wrapper` runs on the node, and `launcher` in the container."""
        tmp = self.directory / f"tmp-{uuid.uuid4()}"
        tmp.mkdir()
        tmp.chmod(0o1777)
        mounts = {"/jdk": Path(tool(release, "java")).parents[1], "/classes": classes, "/tmp": tmp}
        container = [*pod.container("app", mounts, "shop:x:1000:1000::/:/bin/sh\n"), *only_capabilities([], 1000, 1000)]
        program = self.spawn(*self.enter, *wrapper, *container, *launcher, "/jdk/bin/java", "-cp", "/classes", main)
        program.tmp = tmp
        return program

    def run_jittop(self, pod, spec, *, wrapper=()):
        """The container `jittop` of a pod's spec, with its arguments, variables, volumes, user and capabilities."""
        container = jittop_container(spec)
        volumes = {volume["name"]: self.volume(pod, spec, volume) for volume in spec["volumes"]}
        mounts = {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]}
        security = {**spec.get("securityContext", {}), **container["securityContext"]}
        added = security["capabilities"].get("add", [])
        command = [
            *pod.container("jittop", {**mounts, "/jittop": JITTOP}),
            *only_capabilities(added, security["runAsUser"], security["runAsGroup"]),
            *["env", "-i", "HOME=/", *(f"{each['name']}={each['value']}" for each in container["env"])],
            *["/jittop", *container["args"]],
        ]
        return self.spawn(*self.enter, *wrapper, *command, ready="token is in")

    def volume(self, pod, spec, volume):
        folder = pod.directory / "volumes" / volume["name"]
        folder.mkdir(parents=True)
        if "emptyDir" in volume:
            folder.chmod(0o777)
            return folder
        for file in (self.secrets / volume["secret"]["secretName"]).iterdir():
            copy = folder / file.name
            copy.write_bytes(file.read_bytes())
            copy.chmod(volume["secret"]["defaultMode"])
            os.chown(copy, 0, spec.get("securityContext", {}).get("fsGroup", 0))
        return folder

    def client(self, *arguments):
        """Runs jittop as through `kubectl port-forward`."""
        token = ["--token-file", self.secrets / "jittop-tokens" / "token"]
        trust = ["--ca-file", self.secrets / "jittop-tls" / "tls.crt"]
        command = [*self.enter, JITTOP, *arguments, *token, *trust]
        return subprocess.run(command, capture_output=True, text=True, timeout=90)

    def snapshot(self, url, *panes):
        """`targets` and more panes of the one target that the URL picks, as soon as the server has found it."""
        arguments = ["snapshot", url, "--format=json", *(f"--pane={name}" for name in ("targets", *panes))]

        def found():
            printed = self.client(*arguments).stdout
            targets = json.loads(printed)["targets"] if printed else []
            return [target for target in targets if target["panes"]["targets"]["rows"]]

        [target] = wait_for(found, lambda: self.client(*arguments))
        return target


def make_secrets(directory):
    tokens, tls = directory / "jittop-tokens", directory / "jittop-tls"
    tokens.mkdir(parents=True)
    tls.mkdir()
    (tokens / "token").write_text(TOKEN)
    (tokens / "read-token").write_text(READ_TOKEN)
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=jittop"
    names = "-addext subjectAltName=DNS:jittop,DNS:localhost -keyout tls.key -out tls.crt"
    subprocess.run(f"{request} {names}".split(), cwd=tls, check=True, capture_output=True)
    return directory
