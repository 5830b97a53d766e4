"""The report in headless Chromium, from file://."""

import json
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait
from support.report import HOSTILE_NAME

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("report")]
PAGES = (
    "index",
    "attempts",
    "tables",
    "figures",
    "certificates",
    "disputes",
    "errata",
    "audit",
    "provenance",
)


class Reader:
    def __init__(self, driver):
        self.driver = driver

    def open(self, project, page="index.html"):
        self.driver.get(f"{(project / 'results/report').as_uri()}/{page}")

    def all(self, selector):
        return WebDriverWait(self.driver, 20, 0.05).until(
            lambda d: d.find_elements(By.CSS_SELECTOR, selector)
        )

    def count(self, selector):
        return len(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def choose(self, name, text):
        (old,) = self.all(f"select[name={name}]")
        Select(old).select_by_visible_text(text)
        WebDriverWait(self.driver, 20, 0.05).until(
            lambda d: self.all(f"select[name={name}]") != [old]
        )

    @property
    def text(self):
        return self.all("main")[0].text


@pytest.fixture(scope="module")
def driver():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless=new",
        "no-sandbox",
        "disable-background-networking",
        "host-resolver-rules=MAP * ~NOTFOUND",
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def reader(driver):
    """Fails the test on any console message, and on any request that is not for a local file."""
    driver.set_window_size(1280, 900)
    yield Reader(driver)
    assert driver.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in driver.get_log("performance")]
    asked = {
        e["params"]["request"]["url"] for e in events if e["method"] == "Network.requestWillBeSent"
    }
    assert {url.partition(":")[0] for url in asked} - {"data", "chrome"} == {"file"}


def test_two_clicks_lead_from_the_leaderboard_to_a_typeset_transcript(reported, reader):
    reader.open(reported)
    assert reported.row("double")["gold_version"] in reader.text
    reader.driver.find_element(By.LINK_TEXT, "double").click()
    reader.all("#list a.wrong")[0].click()
    answer, gold = (float(box.text) for box in reader.all(".pair pre"))
    assert answer == pytest.approx(2 * gold)
    assert reader.all(".verdict b")[0].text == "wrong"
    assert reader.all(".statement math msub")[0].size["height"] > 10
    assert "ω" in reader.all(".turn.assistant math")[0].text
    reader.choose("with", "good (no-tools, challenge, run 1): correct")
    left, right = reader.all("article")
    assert left.location["y"] == right.location["y"]
    assert [verdict.text for verdict in reader.all(".verdict b")] == ["wrong", "correct"]


def test_attempts_are_filtered_and_a_trap_is_named(reported, reader):
    reader.open(reported, "attempts.html")
    wanted = {}
    for name, value in (
        ("field", "mechanics"),
        ("track", "no-tools"),
        ("outcome", "wrong"),
        ("entry", "control/unshifted"),
    ):
        reader.choose(name, value)
        wanted |= {name: value} if name != "field" else {}
        assert reader.count("#list a") == len(reported.table("attempts", **wanted))
    reader.all("#list a")[0].click()
    assert reader.all(".trap code")[0].text == "unshifted"


@pytest.mark.bubblewrap
def test_tool_calls_and_their_results_are_shown(reported, reader):
    reader.open(reported, "attempts.html#entry=agent")
    reader.all("#list a")[0].click()
    call, result = reader.all(".call pre")[:2]
    assert call.text == "echo '<b>bold</b>' | tr b i"
    assert "<i>iold</i>" in result.text


def test_model_text_and_entry_names_stay_text(reported, reader):
    reader.open(reported)
    reader.driver.find_element(By.LINK_TEXT, HOSTILE_NAME).click()
    reader.all("#list a")[0].click()
    assert "<script>document.title = 'owned'</script>" in reader.all(".turn.assistant")[0].text
    assert HOSTILE_NAME in reader.all("article h2")[0].text
    assert reader.count("article :is(img, script, a, [href], [style])") == 0
    assert "owned" not in reader.driver.title


def test_a_dispute_leads_to_its_attempt_and_no_page_is_wider_than_a_phone(reported, reader):
    phone = {"width": 375, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    reader.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    for page in (*(f"{name}.html" for name in PAGES), "attempt.html#family=pendulum&n=0&with=1"):
        reader.open(reported, page)
        reader.all("h1")
        assert reader.driver.execute_script("return document.documentElement.scrollWidth") <= 375, (
            page
        )
    reader.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    reader.open(reported, "disputes.html")
    assert "factor 2" in reader.text
    reader.all("td a")[0].click()
    assert reader.all(".verdict b")[0].text != "correct"


@pytest.mark.slow
def test_one_entry_with_one_run_and_no_right_answer_gives_sensible_pages(project, provider, reader):
    provider.script = lambda request: "I cannot say."
    project.make("models=openai/fake", "runs=1", "variants=1", target="results/report/index.html")
    for page in reversed(PAGES):
        reader.open(project, f"{page}.html")
        assert not {"nan", "None", "undefined", "NaN"} & set(reader.text.split()), page
    assert reader.all("tbody tr")[0].text.split() == [
        "1",
        "openai/fake",
        "0.0%",
        "0–79%",
        "0.0%",
        "0",
        "of",
        "1",
        "–",
    ]
