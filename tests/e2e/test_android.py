"""ART dumps and MaTSa logs as files, and adb against a stand-in device."""

import csv
import os
import zipfile

import pytest
from harness import ROOT, Stream, document, jittop, pane, refusal, rows
from workloads import android

SAMPLES = ROOT.parent / "shared" / "samples"
needs_samples = pytest.mark.skipif(not SAMPLES.exists(), reason="the samples of real logs are not beside the checkout")
COUNTERS = {
    "total_bytes_written": ("bytes_written", 1),
    "total_number_of_writes": ("writes", 1),
    "total_number_of_code_cache_queries": ("queries", 1),
    "total_number_of_skipped_writes": ("skipped_writes", 1),
    "total_number_of_failed_writes": ("failed_writes", 1),
    "total_ms_of_sleep": ("sleep", 1000),
    "total_ms_of_work": ("work", 1000),
    "total_number_of_hot_spikes": ("hot_spikes", 1),
    "total_number_of_wake_ups": ("wakeups", 1),
}
FORMS = ["plain", "crlf", "logcat", "zip"]


def save(data, form, path):
    if form == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("main_entry.txt", "bugreport.txt")
            archive.writestr("screenshot.png", b"\x89PNG\0\0" + data)
            archive.writestr("bugreport.txt", b"------ VM TRACES JUST NOW ------\n" + data)
            if b"----- pid" in data:
                archive.writestr("FS/data/anr/anr_1", data)
    elif form == "logcat":
        path.write_bytes(
            b"".join(b"02-13 11:43:44.465 10348 10355 I art     :   " + line for line in data.splitlines(True))
        )
    else:
        path.write_bytes(data.replace(b"\n", b"\r\n") if form == "crlf" else data)
    return path


def savers(path, *arguments):
    targets = document("snapshot", path, "--pane", "savers", *arguments)["targets"]
    return {(target["pid"], target["name"]): target["panes"]["savers"]["rows"] for target in targets}


@needs_samples
@pytest.mark.parametrize("form", [*FORMS, "cut"])
def test_each_real_dump_comes_out_right(form, tmp_path):
    expected = list(csv.DictReader((SAMPLES / "android/expected.tsv").open(), delimiter="\t"))
    for name in {row["file"] for row in expected}:
        data = (SAMPLES / "android" / name).read_bytes()
        wanted = [row for row in expected if row["file"] == name]
        if form == "cut":
            data = data[: data.rindex(b"ProfileSaver total_ms_of_sleep=") + len(b"ProfileSaver total_ms_of_sleep=4")]
            wanted[-1] = wanted[-1] | dict.fromkeys(list(COUNTERS)[5:], "-")
        found = {key: table for key, table in savers(save(data, form, tmp_path / "dump")).items() if table}
        assert found.keys() == {(int(row["pid"]), row["cmd"]) for row in wanted}
        for row in wanted:
            (ours,) = found[int(row["pid"]), row["cmd"]]
            assert (ours["dumped"] or "-") == row["time"]
            for key, (column, scale) in COUNTERS.items():
                unknown = row[key] == "-" or (column == "hot_spikes" and name.startswith("android07"))
                assert ours[column] == (None if unknown else int(row[key]) / scale), (name, key)


@needs_samples
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("name", "races", "lost"), [("zxing.log", 22, 15), ("sunflow.log", 6, 2)])
def test_each_real_matsa_log_comes_out_right(name, races, lost, form, tmp_path):
    (ring,) = rows(save((SAMPLES / "matsa" / name).read_bytes(), form, tmp_path / "log"), "rings", "--detail")
    assert (ring["lookups"], ring["lost"], ring["retention"]) == (races, lost, None)
    assert sum(thread["lost"] for thread in ring["detail"]["threads"]["rows"]) == lost


def test_a_matsa_log_cut_off_in_a_race():
    race = "WARNING: ThreadSanitizer: data race (pid=1)\n Read of size 8 at 0x1 by thread T1:\n"
    previous = " Previous write of size 8 at 0x1 by thread T2:\n"
    absent = "  <no stack trace available>\n"
    (ring,) = rows("-", "rings", input=race + absent + previous + "  #0 a.B.c()\n" + race + previous + absent + race)
    assert (ring["lookups"], ring["lost"]) == (3, 1)


@pytest.mark.parametrize("form", FORMS)
def test_two_dumps_give_rates_and_a_process_without_a_saver_has_no_row(form, tmp_path):
    native = "----- pid 9 at 2026-01-05 10:00:00 -----\nCmd line: /system/bin/vold\n----- end 9 -----\n"
    text = (
        android.dump(7, "2026-01-05 10:02:00", 70, 5)
        + native
        + android.dump(8, "2026-01-05 10:00:00", None, name="aot")
    )
    found = savers(
        save((text + android.dump(7, "2026-01-05 10:00:00", 10)).encode(), form, tmp_path / "dump"), "--detail"
    )
    assert found.keys() == {(7, android.PACKAGE), (8, "aot")} and found[8, "aot"] == []
    (row,) = found[7, android.PACKAGE]
    assert (row["wakeups"], row["wakeup_rate"], row["write_rate"], row["basis"]) == (70, 0.5, 0.025, "two dumps")
    assert [dump["wakeups"] for dump in row["detail"]["dumps"]["rows"]] == [10, 70]
    figures = {figure["name"]: figure["value"] for figure in row["detail"]["jit"]["rows"]}
    assert figures == {"code cache used": 67 * 1024, "baseline compiles": 64, "deoptimisations: JIT inline cache": 9}


def test_the_console_shows_all_of_a_files_savers_together(terminal, tmp_path):
    (tmp_path / "dump").write_text(
        "".join(android.dump(pid, "2026-01-05 10:00:00", pid, name=f"app{pid}") for pid in (11, 12))
    )
    screen = terminal().start(tmp_path / "dump").expect(r"\[1 targets\]").expect("7 savers")
    screen.press("7").expect(r"^> .*app12\n.*app11").expect("jittop +12 app12")
    screen.press("j", "Enter").expect("jittop +11 app11").expect("67K +code cache used").quit()


def test_a_damaged_zip_says_so(tmp_path):
    whole = save(android.dump(7, "2026-01-05 10:00:00", 1).encode(), "zip", tmp_path / "zip").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:200])
    assert "zip is damaged" in refusal("snapshot", tmp_path / "cut")


@pytest.fixture
def device(spawn, tmp_path, monkeypatch):
    directory = tmp_path / "device"
    directory.mkdir()
    for tool in android.TOOLS:
        (directory / tool).symlink_to(android.__file__)
    (directory / "kind").write_text("locked")
    monkeypatch.setenv("DEVICE", str(directory))
    monkeypatch.setenv("PATH", f"{directory}:{os.environ['PATH']}")
    return directory, spawn(directory / "app")


def test_polling_reads_activity_through_one_shell_and_takes_no_dump(device):
    directory, app = device
    with Stream(f"adb:serial:5555/{android.PACKAGE}", "--pane", "savers,targets") as stream:
        for _ in range(5):
            row = stream.until("savers", lambda row: row["activity"])
        assert row["wakeups"] is None and row["wakeup_rate"] is None and stream.last["pid"] == app.pid
        assert stream.last["panes"]["targets"]["rows"][0]["rss"] > 0
        app.end()
        assert next(sample for sample in stream if sample["state"] == "gone")["panes"]["savers"]["rows"]
    calls = (directory / "log").read_text().splitlines()
    assert [call for call in calls if call.startswith(("adb", "run-as", "debuggerd", "dumpsys"))] == [
        "adb -s serial:5555 shell"
    ]


@pytest.mark.parametrize(("kind", "route"), [("root", "debuggerd"), ("debuggable", "run-as")])
def test_exact_counters_come_by_the_best_route(device, kind, route):
    (device[0] / "kind").write_text(kind)
    assert "--readonly" in refusal("snapshot", f"adb:{android.PACKAGE}", "--exact", "--readonly")
    assert route in jittop("snapshot", f"adb:{android.PACKAGE}", "--exact").stderr
    assert pane(f"adb:{android.PACKAGE}", "savers", "--exact")["rows"][0]["wakeups"] > 100


def test_two_dumps_by_key_give_a_rate(device, terminal):
    (device[0] / "kind").write_text("debuggable")
    screen = terminal().start(f"adb:{android.PACKAGE}").expect("ACTIVITY").press("7").expect("e dump")
    screen.press("e").expect("pauses for about").press("y").expect("Done").expect(r"^> +- +- +1\d\d ")
    screen.press("e", "y").expect(r"^> +\d+/min").quit()


def test_what_adb_cannot_do_is_explained(device):
    assert "adb bugreport" in refusal("snapshot", f"adb:{android.PACKAGE}", "--exact")
    assert "not running" in refusal("snapshot", "adb:com.absent")
    assert "device offline" in refusal("snapshot", f"adb:other/{android.PACKAGE}")
    assert "platform tools" in refusal("snapshot", f"adb:{android.PACKAGE}", env={"PATH": "/nonexistent"})
    for name in ["adb:", "adb:a;reboot", "adb:$(id)", "adb:a\nb", "adb:-d/a"]:
        assert "adb:PACKAGE" in refusal("snapshot", name, status=2)
