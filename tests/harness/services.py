"""Real services that publish metrics: Spring Boot, and a JVM with the JMX exporter or OpenTelemetry's agent."""

import subprocess

from harness import CACHE, ROOT, jar, missing
from harness.java import Jvm, any_jdk, tool
from harness.web import free_port

# C1 alone starts a service in half the time. It would not divide the code cache by itself.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+SegmentedCodeCache", "-XX:+UseSerialGC", "-Xmx256m"]


def spring_libraries():
    directory = CACHE / "jars" / "spring"
    return f"{directory}/*" if (directory / "pom.xml").exists() else missing("Spring Boot")


def build_shop(directory):
    source = ROOT / "tests" / "workloads" / "spring" / "Shop.java"
    javac = [tool(any_jdk(17), "javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none", "--release", "17"]
    subprocess.run([*javac, "-cp", spring_libraries(), "-d", directory, source], check=True)


class Shop(Jvm):
    """tests/workloads/spring/Shop.java. Its pool has 8 connections."""

    def __init__(self, release, classes, log, *flags, port=None, settings=None, ready="READY"):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {
            "server.address": "127.0.0.1",
            "server.port": self.port,
            "management.endpoints.web.exposure.include": "health,prometheus",
            "spring.datasource.hikari.maximum-pool-size": 8,
            "spring.datasource.hikari.pool-name": "stock",
            **(settings or {}),
        }
        arguments = [f"--{name}={value}" for name, value in settings.items()]
        options = {"arguments": arguments, "jars": [spring_libraries()], "cwd": log.parent, "ready": ready}
        super().__init__(release, classes, log, "shop.Shop", *flags, **options)

    def occupy(self, name, count):
        self.send(f"{name} {count}")
        self.wait_to_print(f"DONE {name} {count}\n")


def jmx_exporter(directory, port, version="1.0.1"):
    """The flag for a JVM. The exporter serves its own metrics of the JVM, and every MBean."""
    settings = directory / "exporter.yml"
    settings.write_text('rules: [{pattern: ".*"}]\n')
    return f"-javaagent:{jar('jmx_prometheus_javaagent', version)}=127.0.0.1:{port}:{settings}"


def opentelemetry(port, name):
    """The flags for a JVM. The agent sends nothing anywhere."""
    settings = {
        "service.name": name,
        "metrics.exporter": "prometheus",
        "exporter.prometheus.host": "127.0.0.1",
        "exporter.prometheus.port": port,
        "traces.exporter": "none",
        "logs.exporter": "none",
    }
    return [
        f"-javaagent:{jar('opentelemetry-javaagent')}",
        *(f"-Dotel.{key}={value}" for key, value in settings.items()),
    ]
