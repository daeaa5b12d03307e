import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from newkind import read
from newkind.server import Tokens

VIEWS = {
    "review": "Typical",
    "classes": "Commonest confusions|wrongly called unknown",
    "classes?name=late_delivery": "of its answers are right",
    "map": "Other unknowns",
    "try": "Nothing that you type",
    "files": "Download",
    "history": "Learned",
    "api": "Standing in",
}


def go(page, view):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def told(page, words):
    expect(page.locator("#toast")).to_contain_text(words)


def opened(page, name):
    expect(page.get_by_label("Name", exact=True)).to_have_value(str(name))
    expect(page.locator("[inert]")).to_have_count(0)


def test_from_upload_to_undo(blank, serve, visit, table, sample):
    page = visit(serve(blank))
    page.get_by_role("link", name="Upload a file").click()
    examples = table("old.csv", ["text", "label"], *zip(sample.items, sample.labels, strict=True))
    page.get_by_label("Learn from examples: choose a file").set_input_files(examples)
    press(page, f"Learn {len(sample.items)} rows in 6 classes")
    told(page, "6 classes")

    traffic = table("week.csv", ["ticket", "message"], *enumerate(sample.traffic))
    page.get_by_label("Collect texts: choose a file").set_input_files(traffic)
    with page.expect_response(re.compile("id=ticket")):
        page.get_by_label("Your ids").select_option("ticket")
    press(page, f"Collect {len(sample.traffic)} rows")
    page.get_by_role("link", name="Go to Review").click()
    press(page, "Discover")
    page.get_by_label("Name", exact=True).fill("brand_new")
    largest = next(iter(blank.proposals))
    assert all(largest.ids)
    press(page, "Accept")
    told(page, f"Accepted {largest.size} items as 'brand_new'")

    go(page, "Try")
    page.get_by_label("A text to try").fill(largest.items[0])
    expect(page.get_by_role("heading", name="brand_new", exact=True)).to_be_visible()
    go(page, "History")
    page.get_by_role("main").get_by_role("button", name="Undo").click()
    told(page, "Undid change")
    go(page, "Try")
    expect(page.get_by_role("heading", name="Unknown", exact=True)).to_be_visible()
    assert "brand_new" not in blank.classes


def test_reviewing_by_keyboard(client, visit, model, proposals):
    first, second, third, *_ = proposals
    page = visit(client)
    keys = page.keyboard
    opened(page, first.name)
    keys.press("j")
    opened(page, second.name)
    keys.press("k")
    opened(page, first.name)

    keys.type("2edad jokes\n")  # letters typed into the name are no shortcuts
    told(page, f"Accepted {first.size - 1} items as 'dad jokes'")
    assert first.items[1] in [one.item for one in model.pool]
    opened(page, second.name)
    keys.type("clate deliv\n")
    told(page, "as 'late_delivery'")
    opened(page, third.name)
    keys.press("d")
    told(page, "Dismissed")
    keys.type("uuu")
    told(page, "Undid change 2")
    expect(page.locator(".pick")).to_have_count(len(proposals))
    assert "dad jokes" not in model.classes


def test_merging_splitting_and_taking_both_back(client, visit, model, proposals):
    page = visit(client)
    opened(page, proposals[0].name)
    for keys, words, more in [("m\n", "Merged", -1), ("s", "Split into", 1)]:
        page.keyboard.type(keys)
        told(page, words)
        expect(page.locator(".pick")).to_have_count(len(proposals) + more)
        page.keyboard.press("u")
        told(page, "Brought back")
        opened(page, proposals[0].name)
        assert sorted(p.items for p in model.proposals) == sorted(p.items for p in proposals)


def test_a_held_key_decides_one_proposal(client, visit, model, proposals):
    page = visit(client)
    for proposal in proposals[:2]:
        opened(page, proposal.name)
        page.keyboard.down("a")
    go(page, "History")
    expect(page.get_by_role("main").get_by_text("Accepted")).to_have_count(1)
    assert len(model.proposals) == len(proposals) - 1


def test_correcting_classes(client, visit, model):
    page = visit(client, "classes?name=late_delivery")
    page.get_by_label("Search the examples").fill("order 4471")
    expect(page.get_by_text("It's been two weeks and no package")).to_have_count(0)
    page.get_by_role("button", name="Move “order 4471").first.click()
    page.keyboard.type("strays\n")
    told(page, "Relabelled 1 example as 'strays'")
    press(page, "Rename")
    page.keyboard.type("slow post\n")
    expect(page.get_by_role("heading", name="slow post", exact=True)).to_be_visible()
    press(page, "Merge")
    page.get_by_role("option", name="strays").click()
    expect(page.get_by_role("heading", name="strays", exact=True)).to_be_visible()
    press(page, "Forget")
    page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    expect(page.get_by_text("5 classes learned")).to_be_visible()
    assert len(model.classes) == 5


def test_a_change_from_elsewhere_appears(client, visit, model):
    page = visit(client, "classes")
    expect(page.get_by_role("button", name="late_delivery")).to_be_visible()
    model.rename("late_delivery", "renamed_elsewhere")
    expect(page.get_by_role("button", name="renamed_elsewhere")).to_be_visible()


def test_a_failed_decision_keeps_its_proposal(client, visit, proposals):
    page = visit(client)
    opened(page, proposals[0].name)
    page.context.set_offline(True)
    page.keyboard.press("a")
    expect(page.locator("#alert")).to_contain_text("does not answer")
    expect(page.locator(".pick")).to_have_count(len(proposals))
    expect(page.get_by_text("That did not load")).to_be_visible()
    page.context.set_offline(False)
    press(page, "Try again")
    opened(page, proposals[0].name)


def test_an_empty_model_and_a_bad_file_are_explained(blank, serve, visit, table):
    page = visit(serve(blank))
    states = {"Classes": "No classes", "Map": "Nothing to map", "History": "No changes"}
    for view, words in states.items():
        go(page, view)
        expect(page.get_by_role("heading", name=words)).to_be_visible()
    go(page, "Files")
    page.get_by_label("Learn from examples: choose a file").set_input_files(table("void.csv"))
    expect(page.locator(".problem")).to_contain_text("void.csv: has no rows")


def test_stored_text_stays_text(client, visit, model, proposals):
    markup = "<b id=bold>bold</b> &amp; #1/?"
    model.learn([f"{markup} one", f"{markup} two"], [markup] * 2)
    model.collect([f"{markup} three"])
    model.propose([one.number for one in model.pool], markup, keywords=[markup])
    page = visit(client)
    for view in ("Review", "Classes", "Try"):
        go(page, view)
        if view == "Try":
            page.get_by_label("A text to try").fill(f"{markup} one")
            page.get_by_role("link", name="bold</b>").first.click()
            expect(page.get_by_role("button", name="Rename")).to_be_visible()
        expect(page.get_by_text(markup).first).to_be_visible()
        assert page.locator("#bold").count() == 0


def test_signing_in_and_downloading(model, serve, visit, sample, tmp_path):
    page = visit(serve(model, tokens=Tokens("the-full-token-of-this-test")), "files")
    page.get_by_label("Token").fill("a-wrong-token")
    press(page, "Sign in")
    expect(page.get_by_text("That token does not open")).to_be_visible()
    page.keyboard.type("the-full-token-of-this-test\n")
    with page.expect_download() as download:
        press(page, "Examples")
    download.value.save_as(tmp_path / "examples.xlsx")
    assert read(tmp_path / "examples.xlsx").items == sample.items
    page.get_by_label("Format of the examples").select_option("Rasa YAML")
    with page.expect_download() as download:
        press(page, "Examples")
    assert download.value.path().read_text("utf-8").startswith('version: "3.1"')


def test_discovering_again_can_look_for_finer_groups(client, visit, model, proposals):
    page = visit(client)
    press(page, "Discover again")
    page.get_by_label("Groups").select_option("2")
    with page.expect_response("**/v1/discover?") as reply:
        press(page, "Discover")
    assert reply.value.request.post_data_json == {"granularity": 2}
    expect(page.get_by_text(f"{len(model.proposals)} proposals from")).to_be_visible()


def test_the_map_leads_to_a_class(client, visit, model):
    page = visit(client, "map")
    [island, *_] = model.map()
    x, y, text, _ = island.points[0]
    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
    expect(page.locator(".tip")).to_contain_text(text)
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("heading", name=island.name, exact=True)).to_be_visible()


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_view_is_accessible_and_fits(client, visit, model, proposals, width, scheme):
    model.collect(["an older text"], times=["2026-01-01"])
    page = visit(client, viewport={"width": width, "height": 800}, color_scheme=scheme)
    for view, words in VIEWS.items():
        page.goto(f"/#/{view}")
        expect(page.get_by_role("main")).to_contain_text(re.compile(words))
        if view == "try":
            page.get_by_label("A text to try").fill("my parcel is late")
            expect(page.get_by_text("Likeliest classes")).to_be_visible()
        found = Axe().run(page)
        assert found.violations_count == 0, f"{view}: {found.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view


def test_an_upload_can_say_which_way_its_dates_run(client, visit, model, table):
    page = visit(client, "files")
    traffic = table("week.csv", ["text", "when"], ["what a sunset", "01/02/2026"])
    page.get_by_label("Collect texts: choose a file").set_input_files(traffic)
    page.get_by_label("Times").select_option("when")
    page.get_by_label("01/02 means").select_option("1 February")
    press(page, "Collect 1 row")
    told(page, "Collected")
    assert [one.time.month for one in model.pool] == [2]


def test_under_a_precision_a_rejection_is_put_down_to_confidence(client, visit, model, sample):
    model.checks.add(sample.test, [sample.truth[one] for one in sample.test])
    model.calibrate(precision=0.95)
    page = visit(client, "try")
    page.get_by_label("A text to try").fill("what a sunset")
    expect(page.get_by_text("to keep its precision")).to_be_visible()
