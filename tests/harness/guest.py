"""A virtual machine with no network, in which the tests run commands over a serial port."""

import contextlib
import json
import shlex
import socket
import subprocess
import time
from typing import NamedTuple

import pytest

from harness import guest_image, wait_for
from harness.guest_image import USER

# Seconds on the host, which may be busy.
PATIENCE = 900
KERNEL_OPTIONS = [
    "root=/dev/nvme0n1 rw rootwait console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests",
    "init=/lib/systemd/systemd systemd.unit=agent.service",
    "transparent_hugepage=always sysctl.kernel.yama.ptrace_scope=1",
]
AS_USER = ["setpriv", "--reuid", USER, "--regid", USER, "--clear-groups", "env", f"HOME=/var/lib/{USER}"]


class Result(NamedTuple):
    status: int
    output: str
    errors: str


def words(*command):
    return shlex.join(map(str, command))


class Guest:
    """The other end of guest/agent.sh."""

    def __init__(self, port, console):
        self.port = port
        self.console = console
        self.received = b""
        self.units = []

    def receive(self):
        while b"\0" not in self.received:
            try:
                more = self.port.recv(65536)
            except OSError:
                more = None
            if not more:
                self.port.close()  # or a late answer would be taken for that of the next command
                pytest.fail(f"the guest does not answer. Its console:\n{self.console.read_text(errors='replace')}")
            self.received += more
        field, self.received = self.received.split(b"\0", 1)
        return field.decode(errors="replace")

    def shell(self, script, status=0):
        self.port.sendall(script.encode() + b"\0")
        result = Result(int(self.receive()), self.receive(), self.receive())
        assert status is None or result.status == status, f"{script}: {result}"
        return result

    def run(self, *command, status=0):
        return self.shell(words(*command), status)

    def read(self, path):
        return self.shell(f'printf %s "$(<{path})"').output

    def document(self, *arguments):
        output = self.run("jittop", *arguments, "--format", "json").output
        return json.loads(output.splitlines()[-1])

    def rows(self, target, name, *options):
        table = self.document("snapshot", target, "--pane", name, *options)["targets"][0]["panes"][name]
        assert table["state"] == "ok", table
        return table["rows"]

    def get(self, port, path, *headers):
        """The status and the body of a request to the guest's loopback, or None while nothing listens."""
        request = "\r\n".join([f"GET {path} HTTP/1.0", *headers, "", ""])
        script = f"exec 3<>/dev/tcp/127.0.0.1/{port} && {words('printf', '%s', request)} >&3 && cat <&3"
        head, _, body = self.shell(script, status=None).output.partition("\r\n\r\n")
        return (int(head.split()[1]), body) if head else None

    def wait_for(self, condition, what):
        """Asks seldom, since each question takes the guest's one processor."""
        return wait_for(lambda: condition() or time.sleep(0.5), what, PATIENCE)

    def start(self, name, *command, **properties):
        self.units.append(Unit(self, name, command, properties))
        return self.units[-1]

    def stop_units(self):
        while self.units:
            self.units.pop().stop()


class Unit:
    """A service whose output goes to a file, and whose standard input stays open."""

    def __init__(self, guest, name, command, properties):
        self.guest = guest
        self.name = name
        self.input = f"/run/{name}.in"
        self.log = f"/run/{name}.log"
        settings = [f"--property={key}={value}" for key, value in properties.items()]
        settings += [f"--property=StandardOutput=append:{self.log}", "--service-type=exec"]
        guest.run("mkfifo", "--mode=666", self.input)
        guest.run("systemd-run", "--unit", name, *settings, "/opt/guest/with-input.sh", self.input, *command)
        self.pid = int(self.show("MainPID"))

    def __str__(self):
        return f"pid:{self.pid}"

    def show(self, key):
        return self.guest.run("systemctl", "show", "--value", "--property", key, self.name).output

    def output(self):
        return self.guest.read(self.log)

    def alive(self):
        return self.guest.run("test", "-e", f"/proc/{self.pid}", status=None).status == 0

    def wait_to_print(self, text):
        self.guest.wait_for(lambda: text in self.output() or not self.alive(), lambda: f"{text} in {self.output()}")
        assert text in self.output()

    def wait_to_end(self):
        self.guest.wait_for(lambda: not self.alive(), lambda: f"the end of {self.name} after {self.output()}")

    def send(self, line="go"):
        self.guest.shell(f"{words('echo', line)} 1<>{self.input}")

    def stop(self):
        self.guest.run("systemctl", "stop", self.name, status=None)


def qemu_command(qemu, kernel, disk, console, port):
    return [
        *[qemu, "-accel", "tcg", "-m", "1536", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"],
        # The guest's clock counts instructions, so a busy host makes nothing in the guest time out.
        *["-icount", "shift=1"],
        *["-kernel", kernel, "-append", " ".join(KERNEL_OPTIONS)],
        *["-drive", f"file={disk},format=raw,if=none,id=disk,cache=unsafe", "-device", "nvme,drive=disk,serial=1"],
        *["-serial", f"file:{console}", "-chardev", f"socket,id=agent,fd={port}", "-serial", "chardev:agent"],
    ]


@contextlib.contextmanager
def boot(directory, java, classes):
    qemu = guest_image.host_program("qemu-system-x86_64")
    kernel = guest_image.kernel()
    disk = directory / "disk.img"
    console = directory / "console.log"
    guest_image.make_disk(disk, java, classes)
    ours, theirs = socket.socketpair()
    ours.settimeout(PATIENCE)
    with theirs, console.open("ab") as errors:
        command = qemu_command(qemu, kernel, disk, console, theirs.fileno())
        # It ends with the tests, even if they are killed.
        process = subprocess.Popen(["setpriv", "--pdeathsig=KILL", *command], pass_fds=[theirs.fileno()], stderr=errors)
    try:
        guest = Guest(ours, console)
        assert guest.receive() == "ready"
        yield guest
    finally:
        process.kill()
        process.wait()
        ours.close()
        disk.unlink()
