import shutil
import signal
import tempfile
import uuid
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import ROOT, cgroups, java, web  # noqa: E402
from harness.terminal import Terminal  # noqa: E402

# Most tests that take long start a JVM, a terminal or some other program for jittop to watch.
LONG_FIXTURES = {"classes", "terminal", "started"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the plain unit tests, and short end-to-end ones")
    parser.addoption("--full", action="store_true", help="also JDK 8, 11, 23 and 24, and the slow cases")


def pytest_configure():
    """A child inherits an ignored signal, as under nohup, but not a handler. So every child starts with the default."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def is_quick(item):
    return "unhurried" not in item.keywords and LONG_FIXTURES.isdisjoint(item.fixturenames)


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = filter(is_quick, items)
    if not config.getoption("--full"):
        items[:] = [item for item in items if "slow" not in item.keywords]


def pytest_terminal_summary(terminalreporter):
    def count(*outcomes):
        return sum(len(terminalreporter.stats.get(outcome, [])) for outcome in outcomes)

    (ROOT / "build" / "summary.txt").write_text(f"{count('passed')} passed, {count('failed', 'error')} failed\n")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keeps the developer's configuration out of the tests, and the tests out of the developer's state."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def configure(tmp_path):
    def write(text):
        path = tmp_path / "config" / "jittop" / "config.ini"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def closed_memory(configure):
    """For a test of the attach socket or hsperfdata, which a JVM's memory would otherwise stand in for."""
    configure("[general]\nno-memory = yes\n")


@pytest.fixture(params=["memory", pytest.param("attach", marks=pytest.mark.slow)])
def route(request):
    """Runs a test with a JVM's memory open, and with --full again with it closed."""
    if request.param == "attach":
        request.getfixturevalue("closed_memory")
    return request.param


@pytest.fixture(scope="session")
def public():
    """A directory that other users can read."""
    directory = Path(tempfile.mkdtemp(prefix="jittop-tests-"))
    directory.chmod(0o755)
    yield directory
    shutil.rmtree(directory)


@pytest.fixture(scope="session")
def classes(public):
    directory = public / "classes"
    directory.mkdir()
    java.build_workloads(directory)
    return directory


@pytest.fixture
def started():
    programs = []
    yield programs
    for program in reversed(programs):
        program.end()


@pytest.fixture
def spawn(started, tmp_path):
    def start(*command, **options):
        started.append(java.Program(command, tmp_path / f"program{len(started)}.log", **options))
        return started[-1]

    return start


@pytest.fixture
def jvm(started, classes, tmp_path):
    def start(release, main, *flags, **options):
        options.setdefault("cwd", tmp_path)
        started.append(java.Jvm(release, classes, tmp_path / f"jvm{len(started)}.log", main, *flags, **options))
        return started[-1]

    return start


@pytest.fixture
def unique_main(tmp_path):
    """A source file that runs as Idle, under a name that no JVM of a test beside this one has."""
    source = tmp_path / f"Only{uuid.uuid4().hex[:12]}.java"
    source.write_text("class A { public static void main(String[] a) throws Exception { Idle.main(a); } }")
    return source


@pytest.fixture
def confined(jvm, classes):
    """Starts a JVM with a /tmp of its own, mounted with the options of `tmp`. `setup` runs first, in its namespace."""

    def start(release, main, *flags, tmp="rw", setup=":", **options):
        # The new /tmp hides the classes, and the JDK too where the cache lies in /tmp, so both move to /mnt.
        script = f"""set -e; {setup}
            mount -t tmpfs none /mnt
            mkdir /mnt/classes /mnt/jdk
            mount --bind {classes} /mnt/classes
            mount --rbind "${{1%/bin/java}}" /mnt/jdk
            mount -t tmpfs -o {tmp} none /tmp
            shift
            exec /mnt/jdk/bin/java "$@" """
        wrapper = [*options.pop("wrapper", []), "unshare", "--mount", "sh", "-c", script, "sh"]
        target = jvm(release, main, *flags, wrapper=wrapper, jars=["/mnt/classes"], cwd="/", **options)
        target.tmp = Path(f"/proc/{target.pid}/root/tmp")
        return target

    return start


@pytest.fixture
def limited_cgroup():
    """A child of the tests' own cgroup, with a memory limit of 512 MiB."""
    yield from cgroups.make_limited()


@pytest.fixture
def public_java():
    """The cache may lie in a home that other users cannot enter."""
    javas = [java for java in Path("/usr/lib/jvm").glob("*/bin/java") if (java.parent / "javac").exists()]
    return str(max(javas)) if javas else pytest.skip("no JDK under /usr/lib/jvm for another user to run")


@pytest.fixture
def terminal(own_home):
    opened = []
    with tempfile.TemporaryDirectory() as directory:  # a socket's path must be short

        def open_terminal(width=110, height=30):
            opened.append(Terminal(f"{directory}/{len(opened)}", width, height))
            return opened[-1]

        yield open_terminal
        for each in opened:
            each.close()


@pytest.fixture
def serve(started, tmp_path):
    def start(*arguments, **options):
        started.append(web.Server(tmp_path, tmp_path / f"serve{len(started)}.log", *arguments, **options))
        return started[-1]

    return start


@pytest.fixture
def stand_in(started):
    def start(behave):
        started.append(web.StandIn(behave))
        return started[-1]

    return start
