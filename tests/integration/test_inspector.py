"""The inspector: its guards over HTTP, and its page in headless Chromium."""

import http.client
import json
import shutil
import urllib.request

import pytest
from harness import Client, free_port, wait_until
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.support.select import Select

TOKEN = "a-long-enough-token"
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def serve(server, start_worker):
    def start(host="127.0.0.1", *arguments):
        port = free_port()
        start_worker(server.url, arguments=["--http", f"{host}:{port}", *arguments])
        Client(server.redis).ok({"op": "worlds"})
        return port

    return start


def fetch(port, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST" if body else "GET", path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_it_cannot_change_a_world_or_be_driven_by_another_site(server, serve):
    port = serve()
    Client(server.redis).create("w")
    status, reply = fetch(port, "/inspect/job", '{"op":"world.delete","world":"w"}', **JSON)
    assert (status, json.loads(reply)["error"]["code"]) == (200, "bad_request")
    assert '"world":"w"' in fetch(port, "/inspect/job", '{"op":"worlds"}', **JSON)[1]
    assert fetch(port, "/inspect/job", '{"op":"worlds"}')[0] == 415
    assert fetch(port, "/inspect/job", "{}", **JSON, **{"Content-Length": "9999999"})[0] == 413
    assert fetch(port, "/inspect/status?partition=other")[0] == 404
    assert fetch(port, "/inspect/status", Host="127.0.0.1.example.invalid")[0] == 403
    assert fetch(port, "/inspect/status", Forwarded="for=unknown")[0] == 403


def test_a_chunked_body_has_the_same_limit(serve):
    port = serve()
    at_the_limit = [b'{"op":"worlds"}'.ljust(1 << 20), *[b" " * (1 << 20)] * 3]
    assert '"worlds":[]' in fetch(port, "/inspect/job", at_the_limit, **JSON)[1]
    for excess in ([b" "], at_the_limit):
        refusal = fetch(port, "/inspect/job", at_the_limit + excess, **JSON)
        assert refusal == (413, "the body is over the limit of 4 MiB\n")
    with pytest.raises(OSError):
        fetch(port, "/inspect/job", at_the_limit * 16, **JSON)


def test_beyond_loopback_it_needs_a_token(run, server, serve):
    port = serve("0.0.0.0")
    assert [fetch(port, path)[0] for path in ("/", "/inspect/status", "/metrics")] == [
        403,
        403,
        200,
    ]
    port = serve("0.0.0.0", "--inspector-token", TOKEN)
    queries = ["", f"?token={TOKEN[:-1]}", f"?token={TOKEN}x", f"?token={TOKEN}"]
    assert [fetch(port, "/" + query)[0] for query in queries] == [403, 403, 403, 200]
    assert fetch(port, "/inspect/status", Authorization=f"Bearer {TOKEN}")[0] == 200
    assert "16 to 128" in run(
        "serve", "--redis", server.url, "--inspector-token", "short", status=1
    )


def test_workers_on_one_host_keep_their_own_tokens(serve):
    tokens = {serve("127.0.0.1", "--inspector-token", TOKEN + end): TOKEN + end for end in "ab"}
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    for port, token in tokens.items():
        browser.open(f"http://127.0.0.1:{port}/?token={token}").close()
    for port, token in tokens.items():
        browser.open(f"http://127.0.0.1:{port}/inspect/status").close()
        assert fetch(port, "/inspect/status", Cookie=f"pathyard_inspector_{port}={token}")[0] == 200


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
def page(serve, folder):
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
