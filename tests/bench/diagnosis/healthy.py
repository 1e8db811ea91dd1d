"""Real programs with nothing wrong, each kept busy from its start and launched with no flag."""

import contextlib
import http.client
import itertools
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from bench.measuring import ending
from bench.targets import jvm
from harness import ROOT, jar, services, spark, wait_for
from harness.java import Program, scala

WORKLOADS = ROOT / "tests" / "workloads"
LONG_ENOUGH = 600
SHOP_PATHS = ["/greeting", "/greeting", "/actuator/health", "/greeting", "/no-such-page", "/actuator/prometheus"]


class Healthy(NamedTuple):
    pid: int
    has_worked: Callable[[], bool]


Launch = Callable[[Path, int], AbstractContextManager[Healthy]]


def java_program(
    main: str, *arguments: object, jars: Callable[[], list] = list, flags: tuple = (), sign: str
) -> Launch:
    """It has worked if it has printed the sign, and still runs."""

    @contextlib.contextmanager
    def launch(work: Path, release: int) -> Iterator[Healthy]:
        options = {"release": release, "arguments": arguments, "jars": jars(), "ready": None}
        with ending(jvm(work, main, *flags, cwd=tempfile.mkdtemp(dir=work), **options)) as [target]:
            yield Healthy(target.pid, lambda: target.alive() and sign in target.output())

    return launch


def groovy_jars() -> list[str]:
    return [jar(name) for name in ("groovy", "groovy-json", "groovy-xml", "groovy-templates")]


def jruby(*flags: str) -> Launch:
    script = WORKLOADS / "ruby" / "orders.rb"
    return java_program("org.jruby.Main", script, jars=lambda: [jar("jruby-complete")], flags=flags, sign="ROUND")


@contextlib.contextmanager
def spark_driver(work: Path, release: int) -> Iterator[Healthy]:
    environment = spark.environment(release, work)
    log = work / f"spark{release}.log"
    with ending(Program(spark.command(), log, ready=None, env=environment, cwd=work)) as [driver]:
        pid = wait_for(lambda: spark.find_jvm(driver.pid), "Spark's JVM")
        yield Healthy(pid, lambda: driver.alive() and "QUERY" in driver.output())


class Customers:
    """Asks a shop for its pages as fast as it answers, from when it listens."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.served = 0
        self.done = threading.Event()
        threading.Thread(target=self.keep_asking, daemon=True).start()

    def keep_asking(self) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        for path in itertools.cycle(SHOP_PATHS):
            if self.done.is_set():
                return
            try:
                connection.request("GET", path)
                response = connection.getresponse()
                response.read()
                self.served += response.status == http.HTTPStatus.OK
            except (OSError, http.client.HTTPException):
                connection.close()
                time.sleep(0.1)

    def end(self) -> None:
        self.done.set()


@contextlib.contextmanager
def spring_boot(work: Path, release: int) -> Iterator[Healthy]:
    classes = Path(tempfile.mkdtemp(dir=work))
    services.build_shop(classes)
    with (
        ending(services.Shop(release, classes, classes / "shop.log", ready=None)) as [shop],
        ending(Customers(shop.port)) as [customers],
    ):
        yield Healthy(shop.pid, lambda: shop.alive() and customers.served > 1000)


# Each program with the JDKs that it runs on here.
PROGRAMS: dict[str, tuple[Launch, tuple[int, ...]]] = {
    "javac": (java_program("JavacLoop", LONG_ENOUGH, sign="READY"), (8, 17, 25)),
    "scalac": (java_program("ScalacLoop", LONG_ENOUGH, jars=scala, sign="READY"), (8, 11, 21, 25)),
    "Spark": (spark_driver, (11, 17)),
    "Spring Boot": (spring_boot, (17, 21, 25)),
    "Groovy": (
        java_program("groovy.ui.GroovyMain", WORKLOADS / "orders.groovy", jars=groovy_jars, sign="ROUND"),
        (8, 11, 21, 25),
    ),
    "JRuby": (jruby(), (8, 21)),
    "JRuby with invokedynamic": (jruby("-Djruby.compile.invokedynamic=true"), (17, 25)),
}
