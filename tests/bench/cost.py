"""What being watched costs the target: the work that it loses, and the safepoints that it is put through."""

import math
import os
import random
import statistics
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from bench.measuring import ending, report, report_figure
from bench.watchers import Console, FlightRecording, Jstat, Watcher, Workload
from harness.java import ARMED

WINDOW_SECONDS = 1  # each watcher's period, so a window holds one whole round of its work
FEWEST_BLOCKS = 4
WIDEST_MARGIN = 0.1  # an interval that is wider still includes no loss only because it says nothing
ON, OFF = True, False
# Either order cancels a steady drift.
BLOCK_ORDERS = [(OFF, ON, ON, OFF), (ON, OFF, OFF, ON)]


@dataclass
class Trial:
    losses: list[float] = field(default_factory=list)  # the share of the work, for each block
    cpu: float = 0  # the watcher's own, in its windows
    seconds: int = 0  # of those windows
    # By kind. Those while the watcher starts or ends are held against it.
    safepoints_with: Counter = field(default_factory=Counter)
    safepoints_without: Counter = field(default_factory=Counter)


def margin_of(values: list[float]) -> float:
    """Half of the 95% interval of their mean. Student's t is by Fisher's series, within 1% from four values on."""
    z = statistics.NormalDist().inv_cdf(0.975)
    freedom = len(values) - 1
    terms = [z, (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384]
    t = sum(term / freedom**power for power, term in enumerate(terms))
    return t * statistics.stdev(values) / math.sqrt(len(values))


def measure_window(target: Workload, watcher: Watcher, state: bool, trial: Trial) -> float:
    trial.safepoints_with.update(target.take_safepoints())
    if state == OFF:
        rate = target.measure(WINDOW_SECONDS)
        trial.safepoints_without.update(target.take_safepoints())
        return rate
    cpu = watcher.cpu()
    rate = target.measure(WINDOW_SECONDS)
    trial.cpu += watcher.cpu() - cpu
    trial.seconds += WINDOW_SECONDS
    return rate


def alternate(target: Workload, watcher: Watcher, blocks: int) -> Trial:
    trial = Trial()
    watcher.prepare()
    state = ON
    for order in random.choices(BLOCK_ORDERS, k=blocks):
        done = {ON: 0.0, OFF: 0.0}
        for wanted in order:
            if wanted == ON and state == OFF:
                watcher.switch_on()
            if wanted == OFF and state == ON:
                watcher.switch_off()
            state = wanted
            done[state] += measure_window(target, watcher, state, trial)
        trial.losses.append(math.log(done[OFF] / done[ON]))  # unlike a ratio, noise does not bias it
    if state == ON:
        watcher.switch_off()
    trial.safepoints_with.update(target.take_safepoints())
    return trial


def report_trial(what: str, watcher: Watcher, trial: Trial, usual: set[str]) -> None:
    mean, margin = statistics.mean(trial.losses), margin_of(trial.losses)
    loss, least, most = (-math.expm1(-value) for value in (mean, mean - margin, mean + margin))
    figures = f"{loss:+.2%} lost, 95% interval {least:+.2%} to {most:+.2%}; {watcher.prove(trial.seconds)}"
    if margin > WIDEST_MARGIN:
        figures += "; TOO NOISY to tell"
    if trial.cpu:
        figures += f"; its own CPU was {trial.cpu / trial.seconds:.2%} of a core"

    assert trial.safepoints_without, "the log shows none of the collector's safepoints"
    own = usual | set(trial.safepoints_without)
    caused = {kind: count for kind, count in trial.safepoints_with.items() if kind not in own}
    safepoints = f"{sum(caused.values())}, its starts and ends included; the JVM's own are {', '.join(sorted(own))}"
    if caused:
        safepoints += f"; it added {caused}"

    if isinstance(watcher, Console):
        report(f"{what} under {watcher.name}, throughput", figures, least <= 0 and margin <= WIDEST_MARGIN)
        report(f"{what} under {watcher.name}, safepoints", safepoints, not caused)
    else:
        report_figure(f"{what} under {watcher.name}, throughput", figures)
        report_figure(f"{what} under {watcher.name}, safepoints", safepoints)


def busy(work: Path) -> None:
    """The flight recording comes last, since it leaves threads and rewritten classes behind."""
    blocks = int(os.environ.get("BLOCKS", 10))
    assert blocks >= FEWEST_BLOCKS, f"an interval needs {FEWEST_BLOCKS} BLOCKS"
    for kind, flags, warming, watchers in [
        ("orders", [], 10, [Watcher, Console, Jstat, FlightRecording]),
        ("javac", ARMED, 30, [Watcher, Console]),
    ]:
        with ending(Workload(work, kind, *flags)) as [target]:
            target.measure(warming)
            usual = set(target.take_safepoints())
            for make_watcher in watchers:
                with ending(make_watcher(target)) as [watcher]:
                    trial = alternate(target, watcher, blocks)
                    report_trial(f"{kind} on every core", watcher, trial, usual)
                if make_watcher is Watcher:
                    usual |= {*trial.safepoints_with, *trial.safepoints_without}
