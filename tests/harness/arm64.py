"""Runs what tools/arm64.sh has made, under qemu-user or in a whole emulated machine."""

import shlex
import shutil
import subprocess
from pathlib import Path

from harness import CACHE, ROOT, missing

SYSROOT = CACHE / "arm64" / "sysroot"
BUILD = ROOT / "build" / "arm64"
KERNEL = CACHE / "arm64" / "vmlinuz"
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
echo root:x:0:0::/work:/bin/sh >/etc/passwd
export HOME=/work PATH=/work:/{jvm}:/bin
cd /work
{script}
poweroff -f
"""


def emulator(*options):
    """The start of a command that runs an arm64 program."""
    return [shutil.which("qemu-aarch64") or missing("qemu-user"), "-L", str(SYSROOT), *options]


def built(path):
    return str(BUILD / path) if (BUILD / path).exists() else missing(f"the arm64 build of {path} (tools/arm64.sh)")


def java():
    """The newest that the sysroot has."""
    found = sorted(SYSROOT.glob("usr/lib/jvm/java-??-openjdk-arm64/bin/java"))
    return str(found[-1]) if found else missing("an arm64 JVM (tools/arm64.sh)")


def write_launcher(path):
    """A script that can stand where the native jittop does."""
    path.write_text(f'#!/bin/sh\nexec {shlex.join([*emulator(), built("tui/jittop")])} "$@"\n')
    path.chmod(0o755)
    return str(path)


def pack(directory, names, archive):
    """Adds to an initramfs, which may be several archives in a row."""
    command = ["cpio", "--create", "--format=newc", "--quiet"]
    subprocess.run(command, input="\n".join(map(str, names)).encode(), stdout=archive, cwd=directory, check=True)


def files_under(directory):
    return [path.relative_to(directory) for path in sorted(directory.rglob("*"))]


def boot(directory, script, files, timeout):
    """Runs a shell script as the first process of an arm64 machine with no network, and returns its console's text.

    The script starts in a folder that holds `files` and has jittop and java on its path.
    """
    machine = shutil.which("qemu-system-aarch64") or missing("qemu-system-arm")
    root = directory / "root"
    (root / "work").mkdir(parents=True)
    for file in [*files, built("tui/jittop")]:
        shutil.copy(file, root / "work")
    (root / "init").write_text(INIT.format(jvm=Path(java()).parent.relative_to(SYSROOT), script=script))
    (root / "init").chmod(0o755)
    with (directory / "initramfs").open("wb") as archive:
        pack(SYSROOT, [name for name in files_under(SYSROOT) if name.suffix not in (".a", ".h")], archive)
        pack(root, files_under(root), archive)
    console = directory / "console.log"
    hardware = ["-machine", "virt", "-cpu", "cortex-a57", "-accel", "tcg", "-m", "2048", "-nic", "none"]
    output = ["-display", "none", "-monitor", "none", "-no-reboot", "-serial", f"file:{console}"]
    system = ["-kernel", KERNEL, "-initrd", archive.name, "-append", "console=ttyAMA0 quiet panic=-1 mitigations=off"]
    try:
        subprocess.run([machine, *hardware, *output, *system], check=True, timeout=timeout)
    finally:
        Path(archive.name).unlink()
    return console.read_text(errors="replace")
