"""The console in a real Chromium."""

import shutil
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.serving import TOKEN, eventually, serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # Without one on the PATH, this takes the browser from `playwright install chromium`.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error, dialog, or request to another host."""
    page, troubles = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.dismiss() or dialog.message))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or troubles.append(request.url))
    yield page
    page.close()
    assert not troubles


def drawn(page, selector):
    page.locator(".graph canvas").first.wait_for()
    return page.evaluate("(selector) => document.querySelector('.graph').cy.$(selector).length", selector)


def test_from_the_overview_to_a_confirmed_ring_that_outlasts_a_screen(demo, page):
    with serving(demo.context.workspace.root) as api:
        page.goto(f"{api.base_url}/?token={TOKEN}")
        page.get_by_role("link", name="ring-").first.click()
        ring = page.locator("h1").inner_text().strip()
        members = [
            row["id"] for row in api.get(f"/api/rings/{ring}").json()["members"] if row["part"] == "worker"
        ]
        assert "person" not in api.get(f"/api/workers/{members[0]}").json()["reason"]
        expect(page.locator(".heat td").first).to_be_visible()

        page.keyboard.press("c")
        page.get_by_label("Your name").fill("Reviewer")
        page.get_by_label("Note").fill("Same shills")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text("confirmed")

        def decided():
            answer = api.post("/api/scores", json={"workers": members}).json()
            assert all(row["reason"].startswith("Labelled spam by a person") for row in answer["scores"])
            return answer["run"]

        assert decided() == "1"
        demo.screen()
        eventually(lambda: decided() == "2")
        page.reload()
        expect(page.locator("h1")).to_contain_text("confirmed")
        expect(page.locator(".events")).to_contain_text("Same shills")


def test_the_queue_the_graph_and_the_query_page(demo, page):
    with serving(demo.context.workspace.root) as api:
        page.goto(f"{api.base_url}/queue")
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        second, third = (page.locator("tr[data-subject] > :first-child").nth(n).inner_text() for n in (1, 2))
        page.wait_for_load_state()
        for key in "jjx":
            page.keyboard.press(key)
        page.get_by_label("Your name").fill("Reviewer")
        page.keyboard.press("Enter")
        expect(page.locator("tr.selected")).to_contain_text(third)
        assert api.get(f"/api/workers/{second}").json()["verdict"] == "honest"

        page.goto(f"{api.base_url}/worker?id={third}")
        before = drawn(page, "edge")
        place = page.evaluate(
            "document.querySelector('.graph').cy.$('[kind=\"requester\"]')[0].renderedPosition()"
        )
        page.locator(".canvas").click(position=place)
        expect(page.locator(".chosen")).to_contain_text("drawn")
        assert drawn(page, "edge") > before

        page.goto(f"{api.base_url}/requester?id={demo.verdicts('requester').index[-1]}")
        page.get_by_role("button", name="Find workers").click()
        expect(page.get_by_role("columnheader", name="Predicted")).to_be_visible()

        page.goto(f"{api.base_url}/query?name=vouchers&param.worker={third}")
        expect(page.locator("#result tbody tr")).to_have_count(len(demo.query("vouchers", worker=third)))
        page.get_by_label("Cypher").fill("MATCH path = ()-[:DISTRUSTS]->() RETURN path LIMIT 3")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".summary")).to_contain_text("3 rows")
        assert drawn(page, "edge[type = 'DISTRUSTS']") == 3
        page.get_by_label("Cypher").fill("CREATE (n)")
        page.get_by_role("button", name="Run").click()
        expect(page.locator("#query [role=alert]")).to_contain_text("read-only")


def test_ids_and_notes_show_as_text(trust, page):
    id, note = "<img src=x onerror=alert(1)>'\"/&#?", "</q><script>alert(2)</script>"
    trust.screen(pd.DataFrame({"requester": [id, "r"], "worker": id, "status": ["approved", "rejected"]}))
    with serving() as api:
        page.goto(f"{api.base_url}/queue?verdict=any&token={TOKEN}")
        page.get_by_role("link", name=id).click()
        expect(page.locator("h1")).to_contain_text(id)
        page.wait_for_load_state()
        page.get_by_role("button", name="Confirm spam").click()
        page.get_by_label("Your name").fill(id)
        page.get_by_label("Note").fill(note)
        page.keyboard.press("Enter")
        expect(page.locator(".events q")).to_have_text(note)
        expect(page.locator("[data-panel]")).to_have_count(0)
        page.goto(f"{api.base_url}/query?{urlencode({'name': 'vouchers', 'param.worker': id})}")
        expect(page.locator("#result td").first).to_have_text(id)
        assert page.locator("main img, main script").count() == 0
    assert trust.reviews()[["identity", "note"]].to_numpy().tolist() == [[id, note]]
