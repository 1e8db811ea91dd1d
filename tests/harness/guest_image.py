"""What a virtual machine boots: Debian's kernel, and a disk with this host's systemd, a JDK and jittop."""

import os
import platform
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import CACHE, ROOT, missing

# It has NVMe and ext4 built in, so it needs no initrd.
KERNEL_PACKAGE = "linux-image-cloud-amd64"
SYSTEMD = Path("/lib/systemd")
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
PROGRAMS = "bash cat env grep journalctl mkfifo setpriv sleep stat stty systemctl systemd-run".split()  # noqa: SIM905
# jittop opens this one only when it serves.
LATE_LIBRARIES = ["libmicrohttpd.so.12"]
UNITS = ["*.target", "*.slice", "systemd-journald.service", "systemd-journald.socket"]
USER = "shop"


def host_program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/sbin") or missing(name)


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def kernel():
    """Fetched once and unpacked into the cache, never installed."""
    cached = CACHE / "guest" / "vmlinuz"
    if cached.exists():
        return cached
    depends = subprocess.run([host_program("apt-cache"), "depends", KERNEL_PACKAGE], capture_output=True, text=True)
    package = re.search(r" (linux-image-\d\S+)", depends.stdout) or missing(f"Debian's {KERNEL_PACKAGE}")
    cached.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
        if subprocess.run(["apt-get", "download", "-qq", package[1]], cwd=scratch).returncode != 0:
            missing(f"Debian's {package[1]}")
        output_of("dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), scratch)
        next(Path(scratch).glob("boot/vmlinuz-*")).rename(cached)
    return cached


def copy(source, directory):
    directory.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, directory)


def libraries_of(*files):
    return {Path(path) for path in re.findall(r"=> (/\S+)", output_of("ldd", *files))}


def add_libraries(tree, *files):
    for library in libraries_of(*files):
        copy(library, tree / LIBRARIES.relative_to("/"))


def add_skeleton(tree):
    for name in ["bin", "sbin", "lib", "lib64"]:
        (tree / "usr" / name).mkdir(parents=True)
        (tree / name).symlink_to(f"usr/{name}")
    for name in ["dev", "etc", "proc", "root", "run", "sys", "tmp", "var/lib", "var/log", "var/tmp"]:
        (tree / name).mkdir(parents=True)
    for name in ["tmp", "var/tmp"]:
        (tree / name).chmod(0o1777)
    (tree / "etc/passwd").write_text(f"root:x:0:0::/root:/bin/bash\n{USER}:x:1000:1000::/var/lib/{USER}:/bin/bash\n")
    (tree / "etc/group").write_text(f"root:x:0:\n{USER}:x:1000:\n")
    (tree / "etc/machine-id").write_text("1" * 32 + "\n")
    copy("/etc/os-release", tree / "etc")
    copy("/lib64/ld-linux-x86-64.so.2", tree / "lib64")


def add_system(tree):
    """Only the units that a service depends on, so that little else starts."""
    if not (SYSTEMD / "systemd").exists():
        missing("systemd")
    programs = [host_program(name) for name in PROGRAMS]
    daemons = [path for name in ["", "-journald", "-executor"] for path in SYSTEMD.glob(f"systemd{name}")]
    for program in programs:
        copy(program, tree / "usr/bin")
    for daemon in daemons:
        copy(daemon, tree / "lib/systemd")
    for unit in (path for pattern in UNITS for path in SYSTEMD.glob(f"system/{pattern}")):
        copy(unit, tree / "lib/systemd/system")
    add_libraries(tree, *programs, *daemons)
    shutil.copytree(ROOT / "tests/guest", tree / "opt/guest")
    copy(ROOT / "tests/guest/agent.service", tree / "etc/systemd/system")


def add_jittop(tree):
    output_of("meson", "install", "-C", ROOT / "build/default", "--no-rebuild", "--destdir", tree)
    late = [LIBRARIES / name for name in LATE_LIBRARIES]
    for library in late:
        copy(library, tree / LIBRARIES.relative_to("/"))
    add_libraries(tree, tree / "usr/local/bin/jittop", *late)


def add_java(tree, java, classes):
    home = Path(java).resolve().parents[1]
    unused = shutil.ignore_patterns("src.zip", "ct.sym", "classes_*.jsa")
    for name in ["bin", "conf", "lib"]:
        shutil.copytree(home / name, tree / "opt/jdk" / name, ignore=unused, ignore_dangling_symlinks=True)
    copy(home / "release", tree / "opt/jdk")
    for library in libraries_of(java, home / "lib/server/libjvm.so"):
        is_the_systems = library.resolve().is_relative_to(LIBRARIES)
        copy(library, tree / (LIBRARIES.relative_to("/") if is_the_systems else "opt/jdk/lib"))
    (tree / "usr/bin/java").symlink_to("/opt/jdk/bin/java")
    shutil.copytree(classes, tree / "opt/classes")


def make_disk(disk, java, classes):
    if platform.machine() != "x86_64" or not LIBRARIES.is_dir():
        missing("Debian for x86-64, whose programs the guest runs,")
    mke2fs = host_program("mke2fs")
    with tempfile.TemporaryDirectory(dir=disk.parent) as scratch:
        tree = Path(scratch)
        add_skeleton(tree)
        add_system(tree)
        add_jittop(tree)
        add_java(tree, java, classes)
        output_of("chmod", "-R", "a+rX", tree)
        output_of(mke2fs, "-q", "-t", "ext4", "-O", "^has_journal", "-d", tree, disk, "1G")
