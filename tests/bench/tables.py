"""Large tables in the console."""

from pathlib import Path
from statistics import median

from bench.measuring import report
from bench.targets import scale
from harness import MIB


def rows(work: Path) -> None:
    times = scale("rows")
    for kind, peer_name, limit in [("cursor", None, 16), ("sort", "qsort", 50), ("filter", "strcasestr", 50)]:
        own, peer = times[kind]["own"], times[kind]["peer"]
        figures = f"{max(own):.1f} ms at worst of {len(own)} keys, median {median(own):.1f}"
        if peer_name:
            figures += f"; {peer_name} alone {max(peer):.1f} and {median(peer):.1f}, {max(own) / max(peer):.2f}"
        report(f"100,000 rows, {kind}", figures, max(own) <= limit)


def names(work: Path) -> None:
    own = scale("names")
    early, late = max(own["rss"][:12]), max(own["rss"])
    figures = (
        f"{own['names']} names, {early / MIB:.0f}M within 12 hours and {late / MIB:.0f}M within 24, {late / early:.2f}"
    )
    report("a day of names that never repeat", figures, late <= 1.1 * early)
