"""The report's page, written by `vh` and used in a real browser."""

import json
import os
import shutil
from dataclasses import replace

import pytest
import yaml
from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.support.sets import block, floor, spot, stairs, take_of, wall, write_obj
from tests.support.shots import vh
from vh_addon.review.report import make_report
from vh_addon.review.writing import write_report
from vh_addon.shot.model import Group
from vh_addon.take.model import Incident

NAME = '<b>&"x'
SPITEFUL = "</script><img src=x onerror=alert(1)><!-- $data"
QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*QUIET.split(), "--disable-sync", "--window-size=1400,900", *["--no-sandbox"] * is_root):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """One gives up on a gallery and another is walled in, while a third walks under the gallery."""
    folder = tmp_path_factory.mktemp("page")
    gallery = block(4.48, -6, 11, 6, 2.72, bottom=2.5)
    write_obj(folder / "set.obj", floor(-12, -8, 12, 8), stairs(16, landing=0.1), gallery, wall((-8, -8), (-8, 8)))
    points = {"foot": (-2, 0, 0), "top": (7, 4, 2.72), "pen": (-10, 0, 0), "side": (-3, -5, 0), "under": (8, -4, 0)}
    groups = [
        {"name": NAME, "spawn": "foot", "do": [{"go_to": "top"}, {"fail": SPITEFUL.replace("$", "")}]},
        {"name": "penned", "spawn": "pen", "do": [{"wait": 2}, {"seek": "foot"}]},
        {"name": "below", "spawn": "side", "goal": "under"},
    ]
    shot = {
        "version": 1,
        "scene": "set.obj",
        "frames": [101, 500],
        "places": {name: {"at": list(point), "radius": 0} for name, point in points.items()},
        "groups": [group | {"count": 1} for group in groups],
    }
    (folder / "a&b.yaml").write_text(yaml.safe_dump(shot))
    page, report = folder / "report.HTML", folder / "report.json"
    assert vh("simulate", folder / "a&b.yaml", "--report", page, "--report", report, "--strict") == 3
    return page, {problem["kind"]: problem for problem in json.loads(report.read_text())["problems"]}


@pytest.fixture
def page(browser, written):
    browser.get(written[0].as_uri())
    yield browser
    assert browser.get_log("browser") == []


def one(page, selector):
    return page.find_element(By.CSS_SELECTOR, selector)


def every(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def click(page, selector, text):
    next(element for element in every(page, selector) if text in element.text).click()


def test_names_stay_text_and_nothing_is_fetched(page, written):
    click(page, "#problems button", "Failed")
    assert written[1]["failed"]["message"].replace("`", "") in one(page, "#problems").text
    assert f"'{NAME}'" in one(page, "#problems").text and "</script><img" in one(page, "#problems").text
    assert NAME in one(page, "#groups").text and one(page, "#chosen").text.startswith(f"{NAME} 000 (agent 0)")
    assert one(page, "h1").text == "a&b" and not every(page, "b, img")
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


@pytest.mark.parametrize(("kind", "storey"), [("failed", "2.7"), ("unreachable", "0")])
def test_a_click_shows_the_agent_and_the_frame_on_the_plan_and_the_timeline(page, written, kind, storey):
    problem = written[1][kind]
    click(page, "#problems button", kind.capitalize())
    assert one(page, "#frame").text == f"Frame {problem['frame']}"
    assert f"(agent {problem['agent']})" in one(page, "#chosen").text
    assert one(page, "#storeys [aria-pressed=true]").text == f"Floor at {storey} m"

    # The floor's picture spans the set, so the marker's place on the screen can be read in metres.
    marker, ground = one(page, "#marker"), every(page, "#plan image")[0 if storey != "0" else -1].rect
    x, y = marker.rect["x"] + marker.rect["width"] / 2, marker.rect["y"] + marker.rect["height"] / 2
    place = -12 + 24 * (x - ground["x"]) / ground["width"], 8 - 16 * (y - ground["y"]) / ground["height"]
    assert marker.is_displayed() and place == pytest.approx(problem["at"][:2], abs=0.3)
    strip = every(page, "#own rect")
    left, right = strip[0].rect["x"], strip[-1].rect["x"] + strip[-1].rect["width"]
    assert 101 + 399 * (one(page, "#playhead").rect["x"] - left) / (right - left) == pytest.approx(
        problem["frame"], abs=2
    )


def test_kinds_filter_the_list_and_the_timeline_scrubs(page):
    click(page, "#kinds button", "Unreachable")
    assert [row.text.split()[0] for row in every(page, "#problems li")] == ["Unreachable"]
    before = every(page, ".person")[2].rect["x"]
    one(page, "#timeline").click()
    assert 280 < int(one(page, "#frame").text.split()[1]) < 310 and every(page, ".person")[2].rect["x"] > before + 50


def test_the_pictures_decode_and_density_is_where_people_are(page):
    script = """
        const [done] = arguments, source = [...document.querySelectorAll("#density image")].at(-1), image = new Image();
        image.src = source.getAttribute("href");
        image.decode().then(() => {
            const context = new OffscreenCanvas(image.width, image.height).getContext("2d", {willReadFrequently: true});
            context.drawImage(image, 0, 0);
            const opacity = (x, y) => context.getImageData((x + 12) * 4, (y + 8) * 4, 1, 1).data[3];
            done([opacity(-10, 0), opacity(8, -4), opacity(7, 4), opacity(-5, 6)]);
        }, (error) => done(String(error)));
    """
    penned, under, upstairs, empty = page.execute_async_script(script)
    assert min(penned, under) > 200 and upstairs == empty == 0
    assert len(one(page, "#plan .walls").get_attribute("d").split("M")) > 8


def test_a_large_crowds_page_is_bounded(browser, tmp_path):
    take = take_of([floor(-45, -45, 45, 45)], [Group("many", 3000, spot(0, 0, radius=40))], 0.5)
    noted = [Incident("note", agent, 2, f"Note {agent}.") for agent in range(-1, 3000)]
    take, path = replace(take, incidents=tuple(noted)), tmp_path / "many.html"
    write_report(make_report(take, {}), take, SPITEFUL, path)
    browser.get(path.as_uri())
    click(browser, "#problems li:first-child button", "Note -1.")
    assert path.stat().st_size < 600_000 and browser.execute_script("return agents.size") < 700
    assert one(browser, "#more").text == "These are the worst 200 of 3,001." and one(browser, "h1").text == SPITEFUL
    assert browser.get_log("browser") == []
