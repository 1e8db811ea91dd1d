"""Reads verdicts and findings."""

import json

from harness import Stream, jittop


def report(target, *arguments, **options):
    """The exit status, and the one target of the JSON."""
    result = jittop("report", target, "--format", "json", *arguments, status=None, **options)
    [reported] = json.loads(result.stdout)["targets"]
    return result.returncode, reported


def findings_of(target):
    return target["panes"]["overview"]["rows"]


def await_verdict(target, verdict, words, *options):
    """The first sample with that verdict, and those words in its sentence."""
    last = None
    with Stream(target, "--pane", "overview", *options, interval="200ms") as samples:
        for last in samples:
            if last.get("verdict") == verdict and words in last["summary"]:
                return last
    raise AssertionError(f"no verdict {verdict} with '{words}'; the last sample was {last}")
