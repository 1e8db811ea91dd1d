"""The package, the image, `meson install`, the man pages and the completions."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import JITTOP, ROOT, jittop, program
from harness.java import any_jdk, homes

COMPLETIONS = ROOT / "share" / "completions"


def commands():
    return re.findall(r"^  ([a-z]+) +[A-Z]", jittop("--help").stdout, re.M)


def test_the_manuals_name_every_command_option_and_pane():
    page = (ROOT / "share" / "man" / "jittop.1.scd").read_text()
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    panes = [line.split("\t")[0] for line in jittop("--complete", "--pane", "").stdout.splitlines()]
    options = {
        option
        for name in commands()
        for option in re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", jittop(name, "--help").stdout, re.M)
    }
    assert len(options) > 30 and len(panes) > 10
    assert [word for word in [*commands(), *options, *panes] if word not in page or word not in manual] == []


@pytest.mark.parametrize(
    "shell",
    [
        f"source {COMPLETIONS}/jittop.bash",
        f"exec env PS1='$ ' FPATH={COMPLETIONS}:$(zsh -fc 'echo $FPATH') zsh -f\nautoload compinit; compinit -u -D",
        f"exec fish --no-config -C 'source {COMPLETIONS}/jittop.fish'",
    ],
    ids=["bash", "zsh", "fish"],
)
def test_completion(shell, terminal, tmp_path, request):
    program(request.node.callspec.id)
    screen = terminal()
    screen.shell(f"cd {tmp_path}; export XDG_DATA_HOME={tmp_path} PATH={Path(JITTOP).parent}:$PATH")
    for line in [*shell.splitlines(), "echo RE''ADY"]:
        screen.shell(line)
    screen.expect("^READY")
    screen.type("jittop snap\t").expect("jittop snapshot").type("--pan\t").expect("snapshot --pane").type(
        "deo\t"
    ).expect("--pane deopts")
    screen.press("C-u").type("jittop ceiling exp\t").expect("ceiling export")


def test_the_image_is_built_with_the_packages_that_dev_installs():
    script = (ROOT / "dev").read_text()
    for_building = re.search(r"^build_packages=\((.*?)\)", script, re.M | re.S)[1].split()
    for_packaging = re.search(r'^package\)\n +need "\S+" (.*)', script, re.M)[1].split()
    dockerfile = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    in_first_stage = re.search(r"--no-install-recommends (.*)", dockerfile)[1].split()
    assert sorted(in_first_stage) == sorted(for_building + for_packaging)


def test_the_package_depends_on_each_library_that_is_loaded_on_demand():
    """The image gets its libraries from those dependencies."""
    sources = "".join(path.read_text() for path in (ROOT / "core").rglob("*.c"))
    loaded = {name.lower() for name in re.findall(r"JT_LIBRARY\(JT_SONAME_(\w+)", sources)}
    linked = re.search(r"--no-as-needed (.*)", (ROOT / "share" / "debian" / "build.sh").read_text())[1]
    assert loaded and {f"-l{name}" for name in loaded} == set(linked.split())


def assert_the_demo_runs(prefix, terminal):
    screen = terminal()
    screen.shell(f"cd /; JITTOP_JAVA_HOME={homes()[any_jdk()]} {prefix}/bin/jittop demo; echo EXIT=$?")
    screen.expect("Demo: .*Hog::hog", timeout=120).press("c").expect("Enter takes").press("Enter")
    screen.expect("y confirms").press("y").expect("Done: set a").quit()
    for path in [
        "include/jittop-probe.h",
        "share/man/man1/jittop.1*",
        "lib*/**/jittop-probe.pc",
        "share/zsh/*/_jittop",
        "share/doc/jittop/safety.md",
        "share/jittop/kubernetes/daemonset.yaml",
    ]:
        assert list(prefix.glob(path)), path


@pytest.fixture
def clone(tmp_path):
    subprocess.run(["git", "clone", "--quiet", f"file://{ROOT}", tmp_path / "clone"], check=True)
    return tmp_path / "clone"


@pytest.mark.slow
def test_the_package_works_with_the_checkout_gone(clone, tmp_path, terminal):
    package = subprocess.run([clone / "dev", "package"], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    depends = subprocess.run(["dpkg-deb", "--field", package, "Depends"], capture_output=True, text=True).stdout
    assert "libcurl4" in depends and "libarchive" in depends
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path / "root"], check=True)
    shutil.rmtree(clone)
    assert_the_demo_runs(tmp_path / "root" / "usr", terminal)


@pytest.mark.slow
def test_meson_install_from_a_git_url(clone, tmp_path, terminal):
    subprocess.run(
        ["meson", "setup", "build", f"--prefix={tmp_path}/prefix", "-Dtests=disabled"], cwd=clone, check=True
    )
    subprocess.run(["meson", "install", "-C", "build"], cwd=clone, check=True)
    shutil.rmtree(clone)
    assert_the_demo_runs(tmp_path / "prefix", terminal)
