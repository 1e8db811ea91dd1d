"""Runs TruffleRuby on a plain JDK, with Graal from its jar."""

import subprocess

from harness import CACHE, ROOT, jar, missing
from harness.java import tool

SCRIPTS = ROOT / "tests" / "workloads" / "ruby"
# The JDK that each needs, and its exact version.
VERSIONS = {23: (21, "23.1.2"), 25: (25, "25.0.0")}


def libraries(version):
    directory = CACHE / "jars" / f"ruby-{version}"
    return directory if (directory / "pom.xml").exists() else missing(f"TruffleRuby {version}")


def build_host(directory):
    javac = [tool(VERSIONS[23][0], "javac"), "-d", directory, "-cp", f"{libraries(23)}/*"]
    subprocess.run([*javac, SCRIPTS / "RubyHost.java"], check=True)


def flags(version):
    """C2 would take a core for a minute to compile the engine itself."""
    graal = ["-XX:+UnlockExperimentalVMOptions", "-XX:+EnableJVMCI", "-XX:TieredStopAtLevel=1"]
    paths = ["--upgrade-module-path", jar("compiler", VERSIONS[version][1]), "--module-path", libraries(version)]
    return [*graal, *paths, "--add-modules", "org.graalvm.polyglot"]
