from xml.etree import ElementTree

import pandas as pd
import pytest

import roomwalk

ROOM = {"id": "<b>방</b>", "grid": "Sa#/.AG"}


def words(picture):
    return " ".join(ElementTree.fromstring(picture._repr_svg_()).itertext())


def test_a_notebook_gets_the_picture_with_its_key():
    shown = words(roomwalk.show("keys-and-doors", pd.DataFrame([ROOM]).iloc[0]))
    assert all(part in shown for part in ["room <b>방</b>: goal, steps 3", "key", "door"])


def test_one_step_or_the_heat_can_be_drawn():
    assert "step 1 of 3: step(east), at 0 1, cost 1, keys = 1" in words(roomwalk.show("keys-and-doors", ROOM, at=1))
    assert "step 3 of 3" in words(roomwalk.show("keys-and-doors", ROOM, at="end"))
    assert "to_goal, 0 to" in words(roomwalk.show("keys-and-doors", ROOM, heat="to_goal"))


@pytest.mark.parametrize("options", [{"at": 4}, {"at": -1}, {"heat": "steps"}])
def test_what_cannot_be_drawn_raises(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))}"):
        roomwalk.show("keys-and-doors", ROOM, **options)
