"""Checks that includes point one way. Usage: check_includes.py [ROOT]

- A layer includes only the layers before it.
- Nothing outside a runtime's folder, core/runtime/NAME/, includes what is in it.
- The entries of a folder do not include each other in a circle. An entry is a subfolder, or x.c with x.h.
"""

import graphlib
import itertools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SOURCE_FOLDERS = ["core", "plugins", "tui"]
BELOW_CORE = ["core/probe", "core/leave"]
ABOVE_CORE = ["plugins", "tui/process", "tui/console", "tui/report", "tui/cli", "tui"]
RUNTIMES = Path("core/runtime")

CORE_LAYER_LIST = re.compile(r"^foreach folder : \[(.*?)\]", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')


@dataclass(frozen=True)
class Include:
    """Both paths are relative to the root."""

    source: Path
    line: int
    header: Path

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.header}"


def read_layers(root: Path) -> list[Path]:
    """Lowest first."""
    listed = CORE_LAYER_LIST.search((root / "core/meson.build").read_text(encoding="utf-8"))
    if not listed:
        sys.exit("core/meson.build: cannot find the list of layers, `foreach folder : [...]`")
    core = [f"core/{name}" for name in re.findall(r"'(.+?)'", listed[1])]
    return [Path(layer) for layer in BELOW_CORE + core + ABOVE_CORE]


def find_sources(root: Path) -> list[Path]:
    found = [path for folder in SOURCE_FOLDERS for path in (root / folder).rglob("*.[ch]")]
    return sorted(path.relative_to(root) for path in found)


def find_header(root: Path, source: Path, name: str) -> Path | None:
    """Looks beside the source and then at the root, as the compiler does. None for a header of the system."""
    for folder in (root / source.parent, root):
        if (folder / name).is_file():
            return Path(os.path.relpath(folder / name, root))
    return None


def read_includes(root: Path, source: Path) -> Iterator[Include]:
    lines = (root / source).read_text(encoding="utf-8").split("\n")
    for number, line in enumerate(lines, start=1):
        directive = INCLUDE.match(line)
        if directive and (header := find_header(root, source, directive[1])):
            yield Include(source, number, header)


def layer_of(path: Path, layers: list[Path]) -> Path | None:
    return next((folder for folder in path.parents if folder in layers), None)


def runtime_of(path: Path) -> Path | None:
    return next((folder for folder in path.parents if folder.parent == RUNTIMES), None)


def why_forbidden(include: Include, layers: list[Path]) -> str | None:
    """The source must lie in a layer."""
    source_layer = layer_of(include.source, layers)
    header_layer = layer_of(include.header, layers)
    if header_layer is None:
        return "which is in no layer"
    if layers.index(header_layer) > layers.index(source_layer):
        return f"but {source_layer} is below {header_layer}"
    runtime = runtime_of(include.header)
    if runtime and runtime != runtime_of(include.source):
        return f"which is private to {runtime}; use a header that lies directly in {RUNTIMES}"
    return None


def entry_of(path: Path, folder: Path) -> str:
    """The entry of the folder that is, or holds, the path."""
    if path.parent == folder:
        return str(path.with_suffix(""))
    return f"{folder / path.relative_to(folder).parts[0]}/"


def find_circles(includes: list[Include]) -> Iterator[str]:
    """Describes circles until none would be left without the first step of each."""
    steps: dict[str, dict[str, Include]] = defaultdict(dict)
    for include in includes:
        folder = Path(os.path.commonpath([include.source.parent, include.header.parent]))
        start = entry_of(include.source, folder)
        end = entry_of(include.header, folder)
        if start != end:
            steps[start].setdefault(end, include)
    while circle := find_circle(steps):
        evidence = [f"  {steps[start][end]}" for start, end in itertools.pairwise(circle)]
        yield "\n".join([f"a circle: {' -> '.join(circle)}", *evidence])
        del steps[circle[0]][circle[1]]


def find_circle(steps: dict[str, dict[str, Include]]) -> list[str] | None:
    """Each entry of the result includes the next, and the last is the first."""
    try:
        graphlib.TopologicalSorter(steps).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return None


def find_problems(root: Path) -> Iterator[str]:
    layers = read_layers(root)
    allowed = []
    for source in find_sources(root):
        if layer_of(source, layers) is None:
            yield f"{source}: is in no layer; core/meson.build lists them"
            continue
        for include in read_includes(root, source):
            if reason := why_forbidden(include, layers):
                yield f"{include}, {reason}"
            else:
                allowed.append(include)
    yield from find_circles(allowed)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    problems = list(find_problems(root))
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
