"""Panes and commands ask a runtime. They hold none of its commands, and do not ask which release it is."""

import re

import pytest
from harness import ROOT

STRING = r'"(?:\\.|[^"\\])*"'
CHARACTER = r"'(?:\\.|[^'\\])*'"
COMMENT = r"/\*.*?\*/|//[^\n]*"
TOKEN = re.compile(f"{STRING}|{CHARACTER}|{COMMENT}", re.DOTALL)

DIAGNOSTIC_COMMAND = re.compile(r'"(?:(?:Compiler|VM|JFR|GC|System)\.\w|Thread\.print)')
RELEASE = r"\w*(?:release|jdk)\w*"
ORDER = r"(?:[=!<>]=|<|(?<!-)>)"
RELEASE_TEST = re.compile(
    "|".join(
        [
            r"\w*java_release\w*",
            rf"{RELEASE}(?:\([^()]*\))?\s*{ORDER}",
            rf"{ORDER}\s*(?:\w+(?:->|\.))*{RELEASE}",
            rf"(?:\.|->)version\s*{ORDER}\s*\d",
            r"(?:cmp|equal|prefix|strstr|strto|ato[il]|scanf)\w*\([^,()]*(?:\.|->)version\b",
        ]
    ),
    re.IGNORECASE,
)


def diagnostic_commands(source):
    return [token for token in TOKEN.findall(source) if DIAGNOSTIC_COMMAND.match(token)]


def release_tests(source):
    code = TOKEN.sub(" ", source)
    return [line.strip() for line in code.splitlines() if RELEASE_TEST.search(line)]


@pytest.mark.parametrize("find", [diagnostic_commands, release_tests])
def test_plugins_and_tui_hold_no(find):
    sources = [path for folder in ("plugins", "tui") for path in (ROOT / folder).rglob("*.[ch]")]
    assert sources
    found = [f"{path.relative_to(ROOT)}: {text}" for path in sources for text in find(path.read_text("utf-8"))]
    assert not found, "this belongs in core/runtime:\n" + "\n".join(found)


@pytest.mark.parametrize(
    ("source", "find"),
    [
        ('ask("Compiler.queue");', diagnostic_commands),
        ("""split('"'); ask("VM.flags -all");""", diagnostic_commands),
        ('ask("Thread.print");', diagnostic_commands),
        ("int number = jt_java_release(text);", release_tests),
        ("if (jvm->release >= 23)", release_tests),
        ("if (8 == jvm->release)", release_tests),
        ("if (number < FIRST_ARMED_RELEASE)", release_tests),
        ('if (g_str_has_prefix(identity->version, "1.8"))', release_tests),
    ],
)
def test_the_search_finds(source, find):
    assert find(source)


def test_the_search_passes_over_prose_and_other_meanings():
    source = """/* "VM.flags" on a release < 9 */
        say("JDK > 8 has Compiler.queue", who->version, jvm->release);
        g_ref_string_release(name);"""
    assert diagnostic_commands(source) == release_tests(source) == []
