"""The report, opened from a file."""

import csv
import pathlib

import pytest
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ROOMS = pathlib.Path(__file__).parents[2] / "datasets/rooms.csv"
HOSTILE = "</script><b>bold</b><img src=x onerror=\"document.title='ran'\">"


def dataset(folder, *rooms):
    with open(folder / "rooms.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "grid"), *rooms])
    return folder / "rooms.csv"


def one(within, selector):
    return within.find_element(By.CSS_SELECTOR, selector)


def every(within, selector):
    return within.find_elements(By.CSS_SELECTOR, selector)


def box(browser, element):
    return browser.execute_script("return arguments[0].getBoundingClientRect().toJSON()", element)


def touch(browser, element, drag=0):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    actions = ActionBuilder(browser, mouse=PointerInput("touch", "finger"))
    actions.pointer_action.move_to(element).pointer_down()
    if drag:
        actions.pointer_action.move_by(drag, drag)
    actions.pointer_action.pointer_up().pause(0.4)
    actions.perform()


def test_users_text_stays_text(browser, report, tmp_path):
    rule = tmp_path / "rule.yaml"
    rule.write_text(f"# {HOSTILE}\nname: </title><b>\nmode: search\nactions: {{'</script><b>': move east}}\n")
    report("run", rule, dataset(tmp_path, (HOSTILE, "S.G"), (HOSTILE, "S?G")))
    assert every(browser, "b, img") == []
    assert browser.title.startswith("</title><b>")
    assert one(browser, ".id").text == HOSTILE
    assert HOSTILE in one(browser, "pre").text
    assert "</script><b>" in one(browser, "#errors").text
    assert one(browser, "figure output").text == "step 2 of 2: </script><b>, at 0 2, cost 2"


def test_the_slider_moves_the_agent_and_the_boxes(browser, report, tmp_path):
    report("run", "sokoban", dataset(tmp_path, ("창고", "######/#@$-.#/######")), scheme="dark")
    assert one(browser, ".id").text == "창고"
    assert one(browser, ".key").text.split() == "wall # target . box $ box at the start start @ agent path".split()  # noqa: SIM905

    def drawn():
        agent = one(browser, ".room .agent").get_attribute("transform")
        return agent.split(")")[0], one(browser, ".room .pieces").get_attribute("d")[:4]

    assert drawn() == ("translate(3 1", "M4 1")
    one(browser, "input").send_keys(Keys.HOME)
    assert drawn() == ("translate(1 1", "M2 1")
    one(browser, "input").send_keys(Keys.RIGHT)
    assert drawn() == ("translate(2 1", "M3 1")


def test_each_step_has_its_vars_and_after_back_the_slider_and_picture_agree(browser, report, tmp_path):
    report("run", "keys-and-doors", dataset(tmp_path, ("k", "S.aAG")))
    one(browser, "input").send_keys(Keys.HOME, Keys.RIGHT)
    assert one(browser, "figure output").text == "step 1 of 4: step(east), at 0 1, cost 1, keys = 0"
    one(browser, "input").send_keys(Keys.RIGHT)
    assert one(browser, "figure output").text == "step 2 of 4: step(east), at 0 2, cost 2, keys = 1"
    browser.get("about:blank")
    browser.back()
    step = one(browser, "input").get_property("value")
    assert one(browser, "figure output").text.startswith(f"step {step} of 4")
    assert one(browser, ".room .agent").get_attribute("transform").startswith(f"translate({step} 0)")


def test_a_large_room_is_whole_and_both_sides_zoom_together(browser, report, roomwalk, tmp_path):
    mazes, results = tmp_path / "mazes.csv", tmp_path / "results.csv"
    roomwalk("generate", "maze", "--count", "50", "--size", "201x201", "-o", mazes)
    report("compare", "turn-and-advance", "four-way", "--on", mazes, "-o", results)
    assert every(browser, ".left-out") == []
    with open(results) as file:
        steps = {row["id"]: row["a_steps"] for row in csv.DictReader(file)}
    card = one(browser, "article")
    assert one(card, "input").get_attribute("max") == steps[one(card, ".id").text]
    assert all(box(browser, one(card, f".room .{marker}"))["width"] >= 4 for marker in ["start", "goal", "agent"])

    def views():
        [view] = {room.get_dom_attribute("viewBox") for room in every(card, ".room")}
        return [float(number) for number in view.split()]

    small = box(browser, one(card, ".room"))["width"]
    touch(browser, one(card, ".room"))
    assert box(browser, one(card, ".room"))["width"] > 2 * small
    assert views() == [-6, -6, 213, 213]
    touch(browser, one(card, ".closer"))
    assert views() == [47.25, 47.25, 106.5, 106.5]
    touch(browser, one(card, ".room"), drag=60)
    assert views()[0] < 42
    one(card, "input").send_keys(Keys.ESCAPE)
    assert views() == [-6, -6, 213, 213]


@pytest.mark.parametrize(("width", "scheme", "paper"), [(1200, "light", "255, 255, 255"), (320, "dark", "20, 24, 31")])
@pytest.mark.parametrize("command", [["run", "turn-and-advance"], ["compare", "turn-and-advance", "knight", "--on"]])
def test_the_page_fits_the_screen_and_its_charts_can_be_read(browser, report, command, width, scheme, paper):
    report(*command, ROOMS, width=width, scheme=scheme)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert browser.name == "firefox" or paper in one(browser, "body").value_of_css_property("background-color")
    headings = [heading.text for heading in every(browser, "h2")]
    assert {"Outcomes", "Cost", "Hardest", "Easiest", "Goal not reached"} <= set(headings)
    assert ("Most different" in headings) == (command[0] == "compare")
    assert box(browser, one(browser, ".chart .level"))["height"] >= 11
    touch(browser, every(browser, ".chart .column")[3])
    assert one(browser, ".tapped").text.startswith("cost 4: ")


@pytest.mark.parametrize("width", [1200, 320])
def test_a_study_leads_with_a_chart_that_fits_the_screen(browser, report, width):
    options = ["--sweep", "longest=1..4", "--by", "heading"]
    report("compare", "turn-and-advance", "four-way", "--on", ROOMS, *options, width=width)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert len(every(browser, ".panels section")) == 4
    assert len(every(browser, "#summary tr")) == 1 + 4 * 5
    assert box(browser, one(browser, ".chart .tick"))["height"] >= 11
    touch(browser, every(browser, ".chart circle")[1])
    assert one(browser, ".tapped").text.startswith("turn-and-advance, longest=2: mean cost ")


def test_the_slider_shows_present_values_and_keeps_a_car_in_one_piece(browser, report, tmp_path):
    def values():
        return [(text.get_attribute("x"), text.text) for text in every(browser, ".room .values text")]

    report("run", "sandpile", dataset(tmp_path, ("pile", "43")))
    assert sorted(values()) == [("15", "0"), ("5", "1")]
    one(browser, "input").send_keys(Keys.HOME, Keys.RIGHT)
    assert sorted(values()) == [("15", "4"), ("5", "0")]

    report("run", "rush-hour", dataset(tmp_path, ("jam", "AA./BC.")))
    one(browser, "input").send_keys(Keys.HOME)
    # There is a shape for each of the four cells, and one more joins the two cells of car A.
    assert one(browser, ".room .pieces").get_attribute("d").count("M") == 5


def test_a_zoomed_view_follows_the_agent_and_keeps_the_focus(browser, report, tmp_path):
    rows = [">" + "." * 200, *["." * 201] * 199, "." * 200 + "G"]
    report("run", "turn-and-advance", dataset(tmp_path, ("wide", "/".join(rows)), ("small", ">G")))
    card = one(browser, "article")

    def is_whole(marker):
        room, shape = box(browser, one(card, ".room")), box(browser, one(card, f".room .{marker}"))
        is_across = room["left"] <= shape["left"] and shape["right"] <= room["right"]
        return is_across and room["top"] <= shape["top"] and shape["bottom"] <= room["bottom"]

    assert all(is_whole(marker) for marker in ["start", "goal", "agent"])
    for button in [".open", ".closer", ".closer", ".previous"]:
        one(card, button).click()
    assert is_whole("agent")
    one(card, "input").send_keys(Keys.HOME)
    one(card, ".next").click()
    assert is_whole("agent")
    assert one(card, "output").text == "step 1 of 135: go(2), at 0 2 east, cost 1"
    for _ in range(12):
        browser.switch_to.active_element.send_keys(Keys.TAB)
        focused = browser.switch_to.active_element
        assert focused.tag_name == "body" or browser.execute_script(
            "return arguments[0].contains(arguments[1])", card, focused
        )
