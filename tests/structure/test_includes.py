"""tools/check_includes.py, on small made-up trees."""

import subprocess
import sys

import pytest
from harness import ROOT


@pytest.fixture
def check(tmp_path):
    """Makes a tree from includes, each written "SOURCE HEADER", and returns the lines of the complaint."""

    def run(*includes, layers=("model", "os", "runtime", "collect", "store", "target", "serve")):
        for include in includes:
            source, header = include.split()
            for path in (tmp_path / source, tmp_path / header):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
            with (tmp_path / source).open("a") as file:
                file.write(f'#include "{header}"\n')
        (tmp_path / "core").mkdir(exist_ok=True)
        (tmp_path / "core/meson.build").write_text(f"foreach folder : {list(layers)}\n" if layers else "")
        command = [sys.executable, ROOT / "tools/check_includes.py", tmp_path]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == (1 if result.stderr else 0)
        return result.stderr.splitlines()

    return run


def test_includes_that_point_one_way_pass(check):
    assert not check(
        "core/os/io.c core/os/io.h",
        "core/os/io.h core/model/error.h",
        "core/runtime/segment/reader.c core/probe/layout.h",
        "core/runtime/hotspot/hotspot.c core/runtime/hotspot/logs/log.h",
        "core/runtime/hotspot/logs/log.c core/runtime/hotspot/state.h",
        "core/runtime/hotspot/state.h core/runtime/runtime.h",
        "plugins/deopts/deopts.c core/runtime/runtime.h",
        "tui/cli/console.c tui/console/loop.h",
        "tui/main.c tui/cli/app.h",
    )


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        ("core/probe", "core/model"),
        ("core/model", "core/os"),
        ("core/serve", "plugins"),
        ("plugins", "tui"),
        ("tui/console", "tui/cli"),
    ],
)
def test_a_layer_may_not_include_a_later_one(check, lower, higher):
    assert check(f"{lower}/a.c {higher}/b.h") == [
        f"{lower}/a.c:1: includes {higher}/b.h, but {lower} is below {higher}"
    ]


def test_the_order_of_layers_comes_from_the_build(check):
    assert not check("core/model/a.c core/os/b.h", layers=["os", "model"])
    assert "cannot find the list of layers" in check(layers=None)[0]


def test_what_is_in_no_layer_is_refused(check):
    assert check("core/new/a.c core/os/b.h", "core/os/b.c tests/unit.h") == [
        "core/new/a.c: is in no layer; core/meson.build lists them",
        "core/os/b.c:1: includes tests/unit.h, which is in no layer",
    ]


@pytest.mark.parametrize(
    "folder",
    ["plugins/a", "tui", "core/collect", "core/store", "core/target", "core/serve", "core/runtime", "core/runtime/art"],
)
@pytest.mark.parametrize("header", ["hotspot.h", "logs/log.h"])
def test_a_runtime_s_folder_is_private(check, folder, header):
    [complaint] = check(f"{folder}/a.c core/runtime/hotspot/{header}")
    assert complaint.startswith(f"{folder}/a.c:1: ") and "private to core/runtime/hotspot;" in complaint


def test_a_circle_of_files_is_shown_step_by_step(check):
    assert check("tui/a.c tui/a.h", "tui/a.c tui/b.h", "tui/b.h tui/c.h", "tui/c.c tui/a.h") == [
        "a circle: tui/a -> tui/b -> tui/c -> tui/a",
        "  tui/a.c:2: includes tui/b.h",
        "  tui/b.h:1: includes tui/c.h",
        "  tui/c.c:1: includes tui/a.h",
    ]


def test_folders_can_make_a_circle_where_their_files_make_none(check):
    complaint = check("plugins/a/one.c plugins/b/two.h", "plugins/b/three.c plugins/a/four.h")
    assert complaint[0] == "a circle: plugins/a/ -> plugins/b/ -> plugins/a/"


def test_a_file_and_a_folder_beside_it_can_make_a_circle(check):
    complaint = check("plugins/a/a.c plugins/list.h", "plugins/list.c plugins/a/a.h")
    assert complaint[0] == "a circle: plugins/a/ -> plugins/list -> plugins/a/"


def test_each_circle_is_reported(check):
    complaint = check("tui/a.c tui/b.h", "tui/b.c tui/a.h", "tui/c.c tui/d.h", "tui/d.c tui/c.h")
    assert sum(line.startswith("a circle") for line in complaint) == 2


@pytest.mark.parametrize("directive", ['#include "../os/b.h"', "#include <core/os/b.h>", ' #  include "core/os/b.h"'])
def test_an_include_is_found_however_it_is_written(check, tmp_path, directive):
    (tmp_path / "core/model").mkdir(parents=True)
    (tmp_path / "core/model/a.c").write_text(f"#include <glib.h>\n{directive}\n")
    assert check("core/os/b.c core/os/b.h") == [
        "core/model/a.c:2: includes core/os/b.h, but core/model is below core/os"
    ]
