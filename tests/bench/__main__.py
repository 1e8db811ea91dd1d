"""Measures jittop beside its peers. The arguments name the benchmarks to run; docs/performance.md explains each."""

import os
import sys
import tempfile
from pathlib import Path

from bench import (
    commands,
    cost,
    diagnosis,
    files,
    fleets,
    guarding,
    pages,
    probes,
    prometheus,
    recordings,
    stop_risk,
    tables,
    watching,
)
from harness.java import build_workloads

BENCHMARKS = {
    "diagnosis": diagnosis.measure,
    "startup": commands.startup,
    "idle": watching.idle,
    "outside": watching.outside,
    "profile": watching.profile,
    "busy": cost.busy,
    "rows": tables.rows,
    "names": tables.names,
    "fleet": fleets.fleet,
    "page": pages.measure,
    "prometheus": prometheus.measure,
    "logs": files.logs,
    "jfr": files.jfr,
    "json": files.saved_json,
    "recording": recordings.recording,
    "churn": recordings.churn,
    "seek": recordings.seek,
    "probe": probes.probe,
    "guard": guarding.guard,
    "stops": stop_risk.stops,
}

if set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
with tempfile.TemporaryDirectory() as directory:
    os.environ.update(XDG_CONFIG_HOME=directory, XDG_STATE_HOME=directory)
    build_workloads(Path(directory))
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name](Path(directory))
