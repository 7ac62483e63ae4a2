"""The report in a real browser. ROOMWALK names the program; SCREENSHOTS, a folder to save pictures in."""

import csv
import os
import pathlib
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ROOT = pathlib.Path(__file__).parents[2]
PROGRAM = os.environ.get("ROOMWALK", ROOT / "target/debug/roomwalk")
HOSTILE = "</script><b>bold</b><img src=x onerror=\"document.title='ran'\">"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync", "disable-dev-shm-usage"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--disable-background-networking")
    options.add_argument("--disable-component-update")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def show(browser, folder, *arguments, width=1200, scheme="light"):
    page = folder / "report.html"
    done = subprocess.run([PROGRAM, *arguments, "--report", page], capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width < 500}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    browser.get(page.as_uri())
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    if "SCREENSHOTS" in os.environ:
        height = browser.execute_script("return document.documentElement.scrollHeight")
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {**metrics, "height": height})
        browser.save_screenshot(pathlib.Path(os.environ["SCREENSHOTS"], f"{arguments[0]}-{width}-{scheme}.png"))


def dataset(folder, *rooms):
    with open(folder / "rooms.csv", "w", newline="") as file:
        csv.writer(file).writerows([("id", "grid"), *rooms])
    return folder / "rooms.csv"


def test_users_text_stays_text(browser, tmp_path):
    rule = tmp_path / "rule.yaml"
    rule.write_text(f"# {HOSTILE}\nname: </title><b>\nmode: search\nactions: {{'</script><b>': move east}}\n")
    show(browser, tmp_path, "run", rule, dataset(tmp_path, (HOSTILE, "S.G"), (HOSTILE, "S?G")))
    assert browser.find_elements(By.CSS_SELECTOR, "b, img") == []
    assert browser.title.startswith("</title><b>")
    assert browser.find_element(By.CLASS_NAME, "id").text == HOSTILE
    assert HOSTILE in browser.find_element(By.TAG_NAME, "pre").text
    assert "</script><b>" in browser.find_element(By.ID, "errors").text
    assert browser.find_element(By.TAG_NAME, "output").text == "step 2 of 2: </script><b>, cost 2"


def test_the_slider_moves_the_agent_and_the_boxes(browser, tmp_path):
    show(browser, tmp_path, "run", "sokoban", dataset(tmp_path, ("push", "######/#@$-.#/######")), scheme="dark")
    figure = browser.find_element(By.TAG_NAME, "figure")

    def drawn():
        agent = figure.find_element(By.CLASS_NAME, "agent").get_attribute("transform")
        return agent.split(")")[0], figure.find_element(By.CLASS_NAME, "marks").get_attribute("d")[:8]

    assert drawn() == ("translate(3 1", "M4.2 1.2")
    figure.find_element(By.TAG_NAME, "input").send_keys(Keys.HOME)
    assert drawn() == ("translate(1 1", "M2.2 1.2")
    figure.find_element(By.TAG_NAME, "input").send_keys(Keys.RIGHT)
    assert drawn() == ("translate(2 1", "M3.2 1.2")


@pytest.mark.parametrize(("width", "scheme", "paper"), [(1200, "light", "255, 255, 255"), (375, "dark", "20, 24, 31")])
@pytest.mark.parametrize("command", [["run", "turn-and-advance"], ["compare", "turn-and-advance", "knight", "--on"]])
def test_the_page_fits_the_screen_and_its_scheme(browser, tmp_path, command, width, scheme, paper):
    show(browser, tmp_path, *command, ROOT / "datasets/rooms.csv", width=width, scheme=scheme)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert paper in browser.find_element(By.TAG_NAME, "body").value_of_css_property("background-color")
    headings = [heading.text for heading in browser.find_elements(By.TAG_NAME, "h2")]
    assert {"Outcomes", "Cost", "Hardest", "Easiest", "Goal not reached"} <= set(headings)
    assert ("Most different" in headings) == (command[0] == "compare")
    assert len(browser.find_elements(By.CLASS_NAME, "bar")) > 10
