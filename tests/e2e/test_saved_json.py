"""A saved snapshot is read a part at a time, and must come out as a tree of it would."""

import pytest
from harness import document, refusal, rows

START = '{"schema":1,"targets":[{"id":"a","panes":{"memstat":{"rows":[{"key":"1","peak":5}'


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "saved.json").write_text(text)
        return tmp_path / "saved.json"

    return save


@pytest.mark.parametrize(
    ("rest", "damage"),
    [
        ("", "']' expected near end of file"),
        (",", "']' expected near end of file"),
        (",]}}}]}", "unexpected token near ']'"),
        ('{"key":"2"}]}}}]}', "']' expected near '{'"),
        (',{"key":"2', "premature end of input near '\"2'"),
        ("],}}}]}", "string or '}' expected near '}'"),
        ('],"state" "ok"}}}]}', "':' expected near '\"ok\"'"),
        (']},"new":{"rows":[[1,2 3]]}}}]}', "']' expected near '3'"),
        (']}},"alerts":[{},nul]}]}', "invalid token near 'nul'"),
        ("]}}}]", "'}' expected near end of file"),
        (']}}}],"new":' + "[" * 3000, "maximum parsing depth reached near '['"),
    ],
    ids=range(11),
)
def test_damage_is_named_wherever_it_is(saved, rest, damage):
    assert f"its JSON is damaged or cut off ({damage})" in refusal("snapshot", saved(START + rest))


def test_members_come_in_any_order_and_the_last_of_a_name_holds(saved):
    path = saved(
        '{"targets":[{"id":""}], "targets" : [ {"panes":{"memstat":{"rows":[{"key":"0"}],'
        '"rows":[7,{"peak":5},[]],"partial":"some"},"deopts":{},"deopts":3},"name":{},"id":"a"} ],\n'
        '"time":"2026-01-05T17:04:31.000Z","schema":1}'
    )
    [target] = document("snapshot", path, "--pane", "memstat", "--pane", "deopts")["targets"]
    assert (target["id"], target["name"], target["panes"]["memstat"]["partial"]) == ("a", "unnamed", "some")
    assert target["panes"]["deopts"]["reason"] == "this pane was not saved"
    assert [(row["key"], row["peak"]) for row in rows(path, "memstat")] == [("1", 5)]


def test_a_newer_schema_is_named_before_what_its_targets_lack(saved):
    assert "has schema 2" in refusal("snapshot", saved('{"targets":[{}],"schema":2}'))
    assert "has no id" in refusal("snapshot", saved('{"targets":[7,{"id":"a"}],"schema":1}'))


def test_a_file_that_has_no_pane_of_targets_can_be_served(saved, serve):
    reply = serve(saved(START + "]}}}]}")).request("/metrics")
    assert b'jittop_target_info{target="unnamed",target_id="a",open="true"} 1' in reply.body
