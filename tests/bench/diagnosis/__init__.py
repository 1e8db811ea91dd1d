"""A scoreboard for being right: faults that must be named, and healthy programs that must raise nothing.

$ONLY is a regular expression that picks faults and programs, as in "traps.* on 21". $ROUNDS repeats the faults.
"""

import functools
import os
import re
import statistics
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.diagnosis.checks import Run, check_from_the_start, is_alarm
from bench.diagnosis.faults import FAULTS, RELEASES, Fault
from bench.diagnosis.healthy import PROGRAMS
from bench.diagnosis.trials import Trial, run_trial
from bench.measuring import report

TARGET_SECONDS = 10
PROGRAMS_AT_ONCE = 2
NAME_WIDTH = 40
CELL_WIDTH = 9


def is_picked(name: str, release: int) -> bool:
    return re.search(os.environ.get("ONLY", ""), f"{name} on {release}") is not None


def print_row(name: str, cells: list[str]) -> None:
    print(name.ljust(NAME_WIDTH) + "".join(cell.rjust(CELL_WIDTH) for cell in cells), flush=True)


def describe_cell(fault: Fault, release: int, trials: list[Trial]) -> str:
    """The slowest of the rounds, or how many of them named the cause."""
    times = [trial.seconds for trial in trials if trial.seconds is not None]
    if not trials:
        return "-"
    if len(times) == len(trials):
        return f"{max(times):.1f} s"
    if release in fault.unseen_on:
        return "unseen"
    return f"{len(times)} of {len(trials)}"


def try_fault(work: Path, fault: Fault) -> dict[int, list[Trial]]:
    rounds = int(os.environ.get("ROUNDS", "1"))
    releases = [release for release in fault.releases if is_picked(fault.name, release)]
    trials = {release: [run_trial(work, fault, release) for _ in range(rounds)] for release in releases}
    if trials:
        print_row(fault.name, [describe_cell(fault, release, trials.get(release, [])) for release in RELEASES])
    for release in releases:
        for trial in trials[release]:
            if trial.wrong:
                print(f"    wrong on {release}: {trial.wrong}")
            if trial.seconds is None:
                print(f"    last on {release}: {trial.last}")
    return trials


def score_faults(work: Path) -> None:
    print_row("Seconds to the right cause, on JDK", list(map(str, RELEASES)))
    every: list[Trial] = []
    claimed: list[Trial] = []
    for fault in FAULTS:
        for release, trials in try_fault(work, fault).items():
            every += trials
            if release not in fault.unseen_on:
                claimed += trials
    if not claimed:
        return
    times = [trial.seconds for trial in claimed if trial.seconds is not None]
    in_time = sum(seconds <= TARGET_SECONDS for seconds in times)
    wrong = sum(trial.wrong is not None for trial in every)
    spread = f"median {statistics.median(times):.1f} s, slowest {max(times):.1f} s" if times else "none was"
    report("the right cause", f"{len(times)} of {len(claimed)}; {spread}", len(times) == len(claimed))
    report(f"within {TARGET_SECONDS} s", f"{in_time} of {len(claimed)}", in_time == len(claimed))
    report("a wrong verdict on the way", f"{wrong} of {len(every)}", wrong == 0)


def count_verdicts(targets: list[dict]) -> str:
    counts = Counter(target["verdict"] for target in targets)
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def print_run(name: str, release: int, run: Run) -> None:
    print(f"{name} on {release}".ljust(NAME_WIDTH) + " ".join(each["verdict"] for each in run.checks), flush=True)
    alarms = {}
    for target in filter(is_alarm, run.checks + run.samples):
        subjects = tuple((alert["rule"], alert["subject"]) for alert in target["alerts"])
        alarms.setdefault(subjects, [target["summary"], *(alert["message"] for alert in target["alerts"])])
    for sentences in alarms.values():
        print("    alarm: " + "\n        ".join(sentences))


def score_healthy_programs(work: Path) -> None:
    picked = [(name, release) for name, (_, releases) in PROGRAMS.items() for release in releases]
    picked = [(name, release) for name, release in picked if is_picked(name, release)]
    checks: list[dict] = []
    samples: list[dict] = []
    with ThreadPoolExecutor(PROGRAMS_AT_ONCE) as pool:
        launches = [PROGRAMS[name][0] for name, _ in picked]
        releases = [release for _, release in picked]
        runs = pool.map(functools.partial(check_from_the_start, work), launches, releases)
        for (name, release), run in zip(picked, runs, strict=True):
            print_run(name, release, run)
            checks += run.checks
            samples += run.samples
    if not picked:
        return
    for what, targets in [("checks", checks), ("samples", samples)]:
        alarms = sum(map(is_alarm, targets))
        report("false alarms", f"{alarms} in {len(targets)} {what} ({count_verdicts(targets)})", alarms == 0)


def measure(work: Path) -> None:
    score_faults(work)
    score_healthy_programs(work)
