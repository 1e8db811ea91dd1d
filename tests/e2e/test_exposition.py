"""The reader of metrics pages, beside the real promtool and a real Prometheus.

Prometheus has three parsers, which differ among themselves: `promtool check metrics` has one for classic text, a scrape
has another, and OpenMetrics has a third. jittop reads a line if its value is beyond doubt. The tables of differences
below say where that parts from each.
"""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, program, wait_for
from harness.web import free_port, request

TIME = 1700000000

# Each line's metric is `a`, which numbered() makes unique.
VALUES = [
    *("NaN", "nan", "+Inf", "-Inf", "Inf", "inf", "+Infinity", "-INFINITY"),
    *("0", "-0", "+1", "010", ".5", "5.", "1e3", "1E+3", "2.147483647E9", "0.1", "9007199254740993"),
    *("1.7976931348623157e308", "4.9e-324", "1e-999", "0." + "3" * 400),
]
LABELS = [
    r'x="back\\slash",y="quo\"te",z="new\nline"',
    r'x="\\n",y="\\\\",z="\\\""',
    'x="} 5 # {,=",y=" \t "',
    "id=\"CodeHeap 'non-nmethods'\"",
    'x="größe 日本 😀"',
    'x="",_y="1",Z9="2"',
    "",
]
COMMON = [*(f"a {value}" for value in VALUES), *(f"a{{{labels}}} 1" for labels in LABELS)]
CLASSIC = [*COMMON, 'a{x="1",} 1', ' \ta {\tx = "1" , y="2" }\t 3', 'a{x="1"}2', "a:b 1"]
EXEMPLARS = [
    '# {trace_id="4bf92f"} 0.67',
    f'# {{trace_id="4bf92f",span_id="00f0"}} 7 {TIME}.123',
    r'# {x="other",note="\" } 9 # \\"} NaN',
    "# {} +Inf",
]
REFUSED = [
    *(f"a {value}" for value in ("1e999", "0x10", "0x1p2", "1_000", "1,5", "-NaN", "infin", "1e", ".", "one", "")),
    *("a", "1a 1", "a.b 1", "é 1", "a 1 ms", "a 1 2 3", "a 1 # a remark", "a 1\0"),
    *('a{x="1} 1', 'a{x="1" 1', "a{x=1} 1", "a{x} 1", "a{,} 1", 'a{x="1",,} 1', 'a{1x="1"} 1', 'a{x:y="1"} 1'),
    *('a{x="1" y="2"} 1', 'a{x="1",x="2"} 1', 'a{__name__="b"} 1', '{x="1"} 1', 'a{x="\udce9"} 1', 'a{x="1\n2"} 1'),
]

READ_THOUGH_CHECK_REFUSES = {
    "a scrape keeps an unknown escape, and OpenMetrics allows it": r'a{x="C:\temp"} 1',
    "a scrape allows a blank at the end": "a 1 ",
    "a page may come from Windows": "a 1\r",
    "or from an editor that writes a byte order mark": "\ufeffa 1",
    "OpenMetrics has timestamps in seconds": "a 1 1.5",
    "OpenMetrics has exemplars": 'a_total 1 # {x="1"} 1',
    "Prometheus 3 has metrics' names in quotes": '{"a.b",x="1"} 1',
    "Prometheus 3 has labels' names in quotes": 'a{"x.y"="1"} 1',
    "comments change no value": "# TYPE a nonsense\n# HELP a one\n# HELP a two\na 1",
    "a label's meaning is not checked": '# TYPE a histogram\na_bucket{le="many"} 1',
}
REFUSED_THOUGH_CHECK_READS = {
    "a word with a hyphen is not a negative value": "utf-8",
    "a C string cannot hold a NUL": 'a{x="\0"} 1',
    "labels are limited": "a{" + ",".join(f'x{i}="1"' for i in range(257)) + "} 1",
}


def as_bytes(text):
    """A lone surrogate stands for a byte that is not UTF-8."""
    return text.encode(errors="surrogateescape")


def page_of(lines):
    return "".join(f"{line}\n" for line in lines)


def numbered(lines, suffix=""):
    return [line.replace("a", f"a{number}{suffix}", 1) for number, line in enumerate(lines)]


def by_labels(series):
    """Prometheus drops an empty label. A value in hexadecimal is exact, and makes NaN equal to NaN."""
    values = {
        frozenset((name, text) for name, text in labels.items() if text): float(value).hex() for labels, value in series
    }
    assert len(values) == len(series)
    return values


def jittop_reads(page, **locale):
    command = [BUILD / "tests" / "print_series"]
    result = subprocess.run(command, input=as_bytes(page), capture_output=True, check=True, env=locale)
    return json.loads(result.stdout)


def jittop_accepts(page):
    return jittop_reads(page)["bad_lines"] == 0


def jittop_values(page):
    found = jittop_reads(page)
    assert found["bad_lines"] == 0, found["fault"]
    return by_labels(found["series"])


def check_accepts(page):
    """Status 3 is for advice on style, such as a missing HELP."""
    result = subprocess.run([program("promtool"), "check", "metrics"], input=as_bytes(page), capture_output=True)
    assert result.returncode in (0, 3) or b"parsing error" in result.stderr, result.stderr
    return result.returncode in (0, 3)


def import_openmetrics(page, directory):
    (directory / "page").write_bytes(as_bytes(page))
    command = [program("promtool"), "tsdb", "create-blocks-from", "openmetrics", directory / "page", directory / "tsdb"]
    return subprocess.run(command, capture_output=True, text=True)


def imported_values(page, directory):
    result = import_openmetrics(page, directory)
    assert result.returncode == 0, result.stderr
    (directory / "tsdb" / "wal").mkdir()
    dump = subprocess.run([program("promtool"), "tsdb", "dump", directory / "tsdb"], capture_output=True, check=True)
    series = []
    for line in dump.stdout.decode().splitlines():
        labels, value, _ = line.rsplit(" ", 2)
        # For the letters of these tests, Go quotes a string as JSON does.
        pairs = re.findall(r'(\w+)=("(?:[^"\\]|\\.)*")', labels)
        series.append(({name: json.loads(quoted) for name, quoted in pairs}, value))
    return by_labels(series)


def random_labels(chance):
    pieces = [r"\\", r"\"", r"\n", *"n{}=,# \t'1aé日😀"]
    names = chance.sample(["id", "le", "area", "_x", "Name", "a1"], chance.randrange(5))
    return ",".join(f'{name}="{"".join(chance.choices(pieces, k=chance.randrange(9)))}"' for name in names)


def random_value(chance):
    number = chance.uniform(-1, 1) * 10.0 ** chance.randrange(-30, 30)
    return chance.choice([repr(number), f"{number:.20E}", f"{number:f}", str(int(number)), chance.choice(VALUES)])


def random_lines(chance, count):
    return [f"a{{{random_labels(chance)}}} {random_value(chance)}" for _ in range(count)]


def damaged(line, chance):
    place = chance.randrange(len(line))
    inserted = chance.choice(["", *'"\\{}=, \t.-+e1x_:'])
    return line[:place] + inserted + line[place + chance.randrange(2) :]


def test_classic_text_that_promtool_accepts_is_read():
    lines = numbered([*CLASSIC, f"a 1 {TIME}000", "a 1 -5", *random_lines(random.Random(1), 500)])
    page = page_of([r"# HELP a0 Back\\slash and\nnewline", "# TYPE a0 gauge", "", "#", *lines])
    assert check_accepts(page)
    assert len(jittop_values(page)) == len(lines)


@pytest.mark.parametrize("page", [*(f"{line}\n" for line in REFUSED), "a 12"], ids=ascii)
def test_classic_text_that_promtool_refuses_gives_no_series(page):
    assert not check_accepts(page)
    found = jittop_reads(page)
    assert found["series"] == []
    assert found["bad_lines"] > 0


@pytest.mark.parametrize("reason", [*READ_THOUGH_CHECK_REFUSES, *REFUSED_THOUGH_CHECK_READS])
def test_where_jittop_differs_on_purpose(reason):
    is_read = reason in READ_THOUGH_CHECK_REFUSES
    page = page_of([(READ_THOUGH_CHECK_REFUSES | REFUSED_THOUGH_CHECK_READS)[reason]])
    assert len(jittop_reads(page)["series"]) == int(is_read)
    assert check_accepts(page) != is_read


def test_openmetrics_gives_the_labels_and_values_that_promtool_imports(tmp_path):
    chance = random.Random(2)
    lines = [f"{line} {TIME}" for line in [*COMMON, r'a{x="C:\temp"} 1']]
    lines += [f'a{{x="own"}} 3 {TIME}.5 {exemplar}' for exemplar in EXEMPLARS]
    for line in random_lines(chance, 1000):
        exemplar = f" # {{{random_labels(chance)}}} {random_value(chance)}"
        lines.append(f"{line} {TIME}.25{chance.choice(['', exemplar, f'{exemplar} {TIME}'])}")
    page = page_of(["# TYPE a0 counter", "# HELP a0 The first", *numbered(lines, "_total"), "# EOF"])
    theirs = imported_values(page, tmp_path)
    assert len(theirs) == len(lines)
    assert jittop_values(page) == theirs


@pytest.mark.parametrize(
    "rest",
    ["NaN", "+Inf", *(f"{TIME} # {text}" for text in ("1", '{x="1"}', "{x=1} 1", "{} one", "{} 1 NaN", "{} 1 2 3"))],
)
def test_timestamps_and_exemplars_that_promtool_refuses_give_no_series(rest, tmp_path):
    page = f"a_total 1 {rest}\n# EOF\n"
    assert import_openmetrics(page, tmp_path).returncode != 0
    assert jittop_reads(page)["series"] == []


@pytest.mark.slow
def test_damaged_lines_are_judged_as_promtool_judges_them():
    chance = random.Random(3)
    lines = [damaged(line, chance) for line in random_lines(chance, 400)]
    # These are in the tables of differences.
    unknown_escape = re.compile(r'(?<!\\)(\\\\)*\\[^\\"n]')
    blank_at_end_or_fractional_time = re.compile(r"[ \t]$|\}[ \t]*\S+[ \t]+\S*[.eE]\S*$")
    lines = [line for line in lines if not unknown_escape.search(line)]
    lines = [line for line in lines if not blank_at_end_or_fractional_time.search(line)]
    ours = {line: jittop_accepts(f"{line}\n") for line in lines}
    assert ours == {line: check_accepts(f"{line}\n") for line in lines}
    assert 100 < sum(ours.values()) < len(ours) - 100


@pytest.mark.slow
def test_classic_text_gives_the_labels_and_values_that_prometheus_scrapes(stand_in, spawn, tmp_path):
    # A scrape, unlike `promtool check metrics`, refuses an indented line.
    lines = [*map(str.lstrip, CLASSIC), r'a{x="C:\temp"} 1', "a 1 ", *random_lines(random.Random(4), 1000)]
    page = page_of(numbered(lines))
    service = stand_in(lambda handler: handler.reply(as_bytes(page), **{"Content-Type": "text/plain; version=0.0.4"}))
    job = {"job_name": "page", "static_configs": [{"targets": [f"127.0.0.1:{service.server_port}"]}]}
    config = tmp_path / "prometheus.yml"
    config.write_text(json.dumps({"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}))
    port = free_port()
    options = [f"--config.file={config}", f"--storage.tsdb.path={tmp_path}/tsdb"]
    spawn(program("prometheus"), *options, f"--web.listen-address=127.0.0.1:{port}", ready="ready to receive")

    def scraped():
        reply = request(port, "/api/v1/query?query=%7B__name__=~%22a.*%22%7D", token=None)
        return json.loads(reply.body)["data"]["result"]

    theirs = [
        ({**each["metric"], "job": "", "instance": ""}, each["value"][1]) for each in wait_for(scraped, "a scrape")
    ]
    assert len(theirs) == len(lines)
    assert jittop_values(page) == by_labels(theirs)


@pytest.mark.slow
@pytest.mark.skipif(not Path("/usr/share/i18n/locales/de_DE").exists(), reason="the package locales is not installed")
def test_a_locale_with_a_decimal_comma_changes_nothing(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "comma"], check=True)
    found = jittop_reads("a 1.5\nb 1,5\n\udce4 1\n", LOCPATH=str(tmp_path), LC_ALL="comma")
    assert found["series"] == [[{"__name__": "a"}, "1.5"]]
    assert found["bad_lines"] == 2
