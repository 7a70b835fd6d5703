"""The inspector's page in headless Chromium."""

import json
import shutil

import pytest
from harness import Client, wait_until
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.support.select import Select
from test_inspector import TOKEN, serve  # noqa: F401


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def wait_for(self, selector, text):
        def shown():
            try:
                return text in self.find(selector).text
            except StaleElementReferenceException:
                return False

        wait_until(shown, f"{text!r} in {selector}")

    def choose(self, name, value):
        self.wait_for(f"#{name}", value)
        Select(self.find(f"#{name}")).select_by_value(value)

    def pointer(self, x, y):
        """At this many pixels from the middle of the board."""
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(
            self.find("#board"), x, y
        )

    def cell_under(self, x, y):
        wait_until(
            lambda: self.pointer(x + 1, y).move_by_offset(-1, 0).perform()
            or self.find("#hover").text,
            "cells",
        )
        return json.loads(self.find("#hover").text.split()[0])

    def wait_for_cell(self, x, y, text):
        wait_until(lambda: self.cell_under(x, y) and text in self.find("#hover").text, text)

    def picture(self):
        return self.browser.execute_script("return document.getElementById('board').toDataURL()")

    def changes_with(self, selector):
        before = self.picture()
        self.find(selector).click()
        wait_until(lambda: self.picture() != before, f"{selector} to be drawn")


@pytest.fixture
def page(serve, folder):  # noqa: F811
    port = serve("127.0.0.1", "--inspector-token", TOKEN)
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in (
        "headless=new",
        "no-sandbox",
        "disable-dev-shm-usage",
        "window-size=1300,900",
        f"user-data-dir={folder}/browser",
        "disable-background-networking",
        "no-proxy-server",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(
        service=Service(shutil.which("chromedriver")), options=options
    ) as browser:
        browser.get(f"http://127.0.0.1:{port}/?token={TOKEN}")
        yield Page(browser)
        assert TOKEN not in browser.current_url
        assert browser.get_log("browser") == []


@pytest.mark.parametrize("grid", ["square", "even-q"])
def test_clicking_finds_routes_and_tries_what_ifs(server, page, grid):
    client = Client(server.redis)
    page.wait_for("#about", "There is no world")
    changes = [
        {"do": "paint", "rect": [15, -5, 1, 30], "terrain": 0},
        {"do": "paint", "rect": [15, 3, 1, 2], "terrain": 1},
        {
            "do": "area",
            "name": "gate:1",
            "rect": [15, 3, 1, 2],
            "block": True,
            "gate": True,
            "except": ["key"],
        },
        {"do": "profile", "name": "guard", "tags": ["key"]},
    ]
    version = client.create("town", 41, 30, grid=grid, origin=[-5, -5], changes=changes)["version"]
    ends = [page.cell_under(x, 40) for x in (-250, 250)]
    assert ends[0][0] < 15 < ends[1][0]
    for x in (-250, 250):
        page.pointer(x, 40).click().perform()
    page.wait_for("[data-style=fast]", "partial")

    page.wait_for("#gates", "shut")
    page.find("#gates input").click()
    page.find("[data-style=exact] input").click()
    shortest = client.cost("town", *ends, mode="exact", profile="guard")
    page.wait_for("[data-style=exact]", f"{shortest:.2f}")
    page.find("[data-style=any_angle] input").click()
    page.wait_for("[data-style=any_angle]", "." if grid == "square" else "unsupported")
    for layer in ("field", "yards", "portals"):
        page.changes_with(f"#show-{layer} + span")

    page.find("#tool-wall + span").click()
    page.pointer(120, -345).click_and_hold().move_by_offset(0, 690).release().perform()
    page.wait_for("[data-style=exact]", "partial")
    page.find("#reset").click()
    page.choose("profile", "guard")
    page.wait_for("[data-style=exact]", f"{shortest:.2f}")
    assert client.ok({"op": "info", "world": "town"})["version"] == version


@pytest.mark.parametrize("effect, terrain", [({"block": True}, 1), ({"cost": 1}, 0)])
def test_a_shut_gate_is_not_drawn_as_a_wall(server, page, effect, terrain):
    client = Client(server.redis)
    changes = [
        {"do": "paint", "rect": [0, 0, 3, 9], "terrain": 0},
        {"do": "paint", "rect": [3, 0, 3, 9], "terrain": terrain},
        {"do": "area", "name": "gate", "rect": [3, 0, 3, 9], "gate": True, **effect},
        {"do": "switch", "name": "gate", "active": "block" in effect},
    ]
    client.create("town", 9, 9, changes=changes)
    page.wait_for_cell(0, 0, "shut gate")
    page.wait_for_cell(-200, 0, "blocked")
    for state in ("costs 1", "shut gate"):
        page.wait_for("#gates", "shut" if state == "costs 1" else "open")
        page.find("#gates input").click()
        page.wait_for_cell(0, 0, state)
    client.ok({"op": "world.edit", "world": "town", "changes": [{"do": "remove", "name": "gate"}]})
    page.wait_for_cell(0, 0, "costs 1" if terrain else "blocked")


def test_a_route_goes_from_floor_to_floor(server, page):
    """Floor 1 is a deck over the right of floor 0, with a ramp along the top row."""
    client = Client(server.redis)
    changes = [
        {"do": "paint", "rect": [0, 0, 4, 9], "floor": 1, "terrain": 0},
        {"do": "ramp", "name": "stair", "edges": [[[3, 0, 0], [4, 0, 1]]]},
    ]
    client.create("house", 9, 9, floors=2, changes=changes)
    page.wait_for_cell(-200, 0, ",0] costs 1")
    start = page.cell_under(-200, 0)
    page.pointer(-200, 0).click().perform()
    page.choose("floor", "1")
    page.wait_for_cell(-200, 0, ",1] blocked")
    goal = page.cell_under(200, 0)
    page.pointer(200, 0).click().perform()
    cost = client.cost("house", start, goal)
    assert cost > client.cost("house", start, goal[:2])
    page.wait_for("[data-style=fast]", f"{cost:.2f}")
    for layer in ("field", "yards"):
        page.changes_with(f"#show-{layer} + span")

    page.find("#tool-wall + span").click()
    page.pointer(100, -345).click_and_hold().move_by_offset(0, 690).release().perform()
    page.wait_for("[data-style=fast]", "partial")
    page.find("#reset").click()
    page.wait_for("[data-style=fast]", f"{cost:.2f}")


def test_a_large_world_pans_and_zooms_and_names_stay_text(server, page):
    client = Client(server.redis)
    client.create("vast", 4096, 4096)
    near = page.cell_under(0, 0)
    assert abs(near[0] - 2048) < 20
    page.pointer(0, 0).click_and_hold().move_by_offset(-100, 0).release().perform()
    middle, aside = page.cell_under(0, 0), page.cell_under(100, 0)
    assert middle[0] > near[0] + 400
    page.browser.execute_script(
        "const board = arguments[0], box = board.getBoundingClientRect();"
        "board.dispatchEvent(new WheelEvent('wheel', {deltaY: -800,"
        " clientX: box.x + box.width / 2, clientY: box.height / 2}))",
        page.find("#board"),
    )
    assert page.cell_under(100, 0)[0] - middle[0] == pytest.approx(
        (aside[0] - middle[0]) / 4, abs=15
    )

    page.wait_for("#workers", "serving")
    wait_until(lambda: page.find("#rate").text not in ("–", "0"), "throughput")
    worker = {"name": "<b>x</b>", "cache_bytes": 5 << 30}
    page.browser.execute_script(
        "import('./status.js').then(({StatusPanel}) => new StatusPanel().show(arguments[0]))"
        ".then(() => { window.shown = document.getElementById('workers').innerHTML; })",
        {"jobs": {"length": 0}, "bulk": {"length": 0}, "workers": [worker]},
    )
    shown = wait_until(lambda: page.browser.execute_script("return window.shown"), "the panel")
    assert "&lt;b&gt;x" in shown and "5120 MiB" in shown
