"""Real browsers. ROOMWALK names the program; SCREENSHOTS, a folder to save pictures in."""

import os
import pathlib
import shutil
import subprocess

import pytest
from selenium import webdriver

ROOT = pathlib.Path(__file__).parents[2]
PROGRAM = os.environ.get("ROOMWALK", ROOT / "target/debug/roomwalk")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync", "disable-dev-shm-usage"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--disable-background-networking")
    options.add_argument("--disable-component-update")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def firefox():
    if not FIREFOX or not shutil.which("geckodriver"):
        pytest.skip("Firefox or geckodriver is not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    options.enable_bidi = True
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request):
    with request.param() as driver:
        yield driver


def resize(browser, width, height):
    if browser.name == "firefox":
        viewport = {"width": width, "height": height}
        browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=viewport)
    else:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


@pytest.fixture
def roomwalk():
    def run(*arguments):
        done = subprocess.run([PROGRAM, *arguments], capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr

    return run


@pytest.fixture
def report(browser, roomwalk, tmp_path, request):
    """Opens the report of a command. Only Chromium can be told a colour scheme."""

    def show(*arguments, width=1200, scheme="light"):
        page = tmp_path / "report.html"
        roomwalk(*arguments, "--report", page)
        assert page.stat().st_size < 2_000_000
        resize(browser, width, 900)
        if browser.name != "firefox":
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.get(page.as_uri())
        assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
        if "SCREENSHOTS" in os.environ:
            resize(browser, width, min(6000, browser.execute_script("return document.documentElement.scrollHeight")))
            browser.save_screenshot(pathlib.Path(os.environ["SCREENSHOTS"], f"{request.node.name}.png"))
            resize(browser, width, 900)

    yield show
    assert browser.name == "firefox" or browser.get_log("browser") == []
