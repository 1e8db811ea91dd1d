"""Real Spark, which generates classes under the same names all the time, and is healthy."""

import json
import re

import pytest
from harness import JITTOP, spark, wait_for
from harness.guarding import EventLog
from harness.verdicts import findings_of, report

CHECKS = 10
QUERIES_BETWEEN_CHECKS = 3


@pytest.fixture
def start_driver(spawn, tmp_path):
    environment = spark.environment(17, tmp_path)
    return lambda *wrapper: spawn(*wrapper, *spark.command(), env=environment, cwd=tmp_path)


def await_queries(driver, count):
    wait_for(lambda: driver.output().count("QUERY") >= count, driver.output, timeout=120)


@pytest.mark.slow
@pytest.mark.parametrize("route", [[], ["--no-memory"]], ids=["default", "sampled"])
def test_a_spark_driver_passes_every_check(start_driver, spawn, route):
    driver = start_driver()
    pid = re.search(r"READY (\d+)", driver.output())[1]
    checks = []
    for i in range(CHECKS):
        await_queries(driver, i * QUERIES_BETWEEN_CHECKS)
        checks.append(spawn(JITTOP, "check", f"pid:{pid}", "--for", "60s", "--format", "json", *route, ready=None))
    for check in checks:
        status = check.process.wait(180)
        [target] = json.loads(check.output().splitlines()[-1])["targets"]
        assert (status, target["alerts"], target["state"]) == (0, [], "live")
        assert target["panes"]["deopts"]["state"] == "ok"
    assert driver.alive()


@pytest.mark.slow
def test_the_guard_stops_nothing_in_a_spark_driver(start_driver, tmp_path):
    log = EventLog(tmp_path)
    driver = start_driver(JITTOP, "guard", "--log", log.path, "--")
    await_queries(driver, 150)
    pid = int(re.search(r"READY (\d+)", driver.output())[1])
    assert [event["event"] for event in log.events() if event["pid"] == pid] == ["guarding"]


@pytest.mark.slow
def test_a_wide_query_is_named_as_a_huge_method(start_driver):
    driver = start_driver("env", "WIDE=1")
    pid = re.search(r"READY (\d+)", driver.output())[1]
    await_queries(driver, 1)
    status, seen = report(f"pid:{pid}", "--for", "15s")
    finding = findings_of(seen)[0]
    assert (status, seen["verdict"], finding["rule"]) == (3, "at-fault", "huge-method"), seen["summary"]
    assert "GeneratedIteratorForCodegenStage" in finding["subject"]
