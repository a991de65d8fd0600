"""Every view, driven in Chromium."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

import strate

expect.set_options(timeout=10_000)
MARKUP = "<img src=x onerror=alert(1)>"


def press(page, name, times=1):
    for _ in range(times):
        page.get_by_role("button", name=name, exact=True).click()


def stepped(page, epochs):
    """Takes single steps from the start, and gives the test loss."""
    expect(page.locator("#epoch")).to_have_text("0")
    press(page, "Step", epochs)
    expect(page.locator("#epoch")).to_have_text(str(epochs))
    return page.inner_text("#test-loss")


def test_the_three_arrangements_give_the_courses_figures(visit):
    page = visit("view=hidden")
    expect(page.locator(".verdict")).to_contain_text("Not yet")
    press(page, "Parallel")
    expect(page.locator("#loss")).to_have_text("0.056")
    expect(page.locator("#score")).to_have_text("4 of 4")
    press(page, "Equal")
    expect(page.locator("#score")).to_have_text("3 of 4")
    press(page, "Crossed")
    expect(page.locator("#loss")).to_have_text("0.693")


def test_lines_move_by_pointer_and_keyboard_and_live_in_the_address(visit):
    page = visit("view=hidden&lines=-0.25,0.75,0.75,-0.25_0.25,1.25,1.25,0.25")
    loss, handle = page.locator("#loss"), page.locator(".handle").first
    expect(loss).to_have_text("0.056")
    handle.press("ArrowUp")
    expect(page).to_have_url(re.compile("lines=-0.25,0.8,0.75"))
    handle.press("ArrowDown")
    expect(loss).to_have_text("0.056")
    handle.drag_to(page.locator(".inputs .area"), target_position={"x": 300, "y": 40})
    expect(loss).not_to_have_text("0.056")
    twin = visit(page.evaluate("location.hash.slice(1)")).locator("#loss")
    expect(twin).not_to_be_empty()
    expect(loss).to_have_text(twin.inner_text())


def test_the_perceptron_steps_to_the_courses_answer(visit):
    page = visit("view=perceptron")
    expect(page.locator("#bound")).to_have_text("51")
    press(page, "Step")
    expect(page.locator("#theta")).to_have_text("(−1, 0, 0)")
    press(page, "End")
    expect(page.locator("#corrections")).to_have_text("11")
    page.reload()
    expect(page.locator("#theta")).to_have_text("(−3, 2, 1)")
    press(page, "XOR")
    expect(page.locator("#bound")).to_have_text("none")
    press(page, "Play")
    expect(page.locator("#corrections")).not_to_have_text("0")


def test_points_are_added_by_pointer_and_keyboard(visit):
    page = visit("view=perceptron&points=")
    expect(page.locator(".verdict")).to_contain_text("Add at least")
    board = page.locator("#board")
    board.click()
    page.select_option("#brush", "0")
    for key in ["ArrowLeft"] * 10 + ["Enter"]:
        board.press(key)
    expect(page).to_have_url(re.compile("points=0.5,0.5,1_0,0.5,0"))
    press(page, "End")
    expect(page.locator(".verdict")).to_contain_text("Every point is right")


def test_folding_keeps_the_scores_until_relu_is_on(visit):
    page = visit("view=stacking")
    page.check("#fold")
    expect(page.locator("#gap")).to_have_text(re.compile(r"e−1\d$"))
    stack, folded = (page.locator(f".scores tbody tr:nth-child({n}) td") for n in (1, 2))
    before = stack.all_inner_texts()
    assert len(set(before)) > 5
    assert folded.all_inner_texts() == before
    page.check("#relu")
    expect(page.locator(".verdict")).to_contain_text("The scores part")
    assert stack.all_inner_texts() != before == folded.all_inner_texts()
    press(page, "Next digit")
    expect(folded).not_to_have_text(before)


def test_the_playground_learns_pauses_and_resets(visit):
    page = visit("data=xor&hidden=&noise=0&speed=5")
    page.check("#features-x1x2")
    expect(page.locator(".unit .before")).to_have_count(3)
    page.press("#play", "Enter")
    expect(page.locator("#test-loss")).to_have_text(re.compile(r"^0\.0"))
    press(page, "Pause")
    press(page, "Reset")
    stepped(page, 1)


def test_settings_live_in_the_address(visit):
    page = visit()
    press(page, "Add a layer")
    expect(page.locator("button.unit")).to_have_count(4 + 3 + 3 + 1)
    for name, value in {"data": "spiral3", "activation": "relu", "dropout": "0.1"}.items():
        page.select_option(f"#{name}", value)
    page.fill("#seed", "7")
    page.press("#seed", "Tab")
    expect(page).to_have_url(re.compile("hidden=4,3,3&data=spiral3.*seed=7"))
    loss = stepped(page, 2)
    page.reload()
    assert stepped(page, 2) == loss


def test_divergence_pauses_and_the_fix_mends_it(visit):
    page = visit()
    page.select_option("#experiment", "diverge")
    press(page, "Play")
    expect(page.locator("[data-code=diverged]")).to_contain_text("Training diverged")
    expect(page.locator("#play")).to_be_disabled()
    page.click("#fix-diverged")
    expect(page.locator("#learning_rate")).to_have_value("0.04")
    expect(page.locator("#test-loss")).to_have_text(re.compile(r"^0\.0"))
    expect(page.locator(".finding")).to_have_count(0)


def test_each_experiment_shows_its_fault(visit):
    page = visit("speed=25")
    press(page, "Play")
    for experiment, code in {
        "dead": "dead_units",
        "vanish": "vanishing_gradient",
        "twins": "symmetric_units",
        "overfit": "overfitting",
    }.items():
        page.select_option("#experiment", experiment)
        expect(page.locator(f"#fix-{code}")).to_be_visible()


def test_a_weight_edited_by_keyboard_kills_a_unit(visit):
    page = visit("activation=relu")
    page.get_by_role("button", name="h1.2").press("Enter")
    expect(page.locator("#weight-0")).to_be_focused()
    page.fill("#weight-bias", "-50")
    page.press("#weight-bias", "Enter")
    expect(page.get_by_role("button", name="h1.2, dead unit")).to_be_visible()
    expect(page.locator("#passes tbody tr:nth-child(2) td").last).to_have_text("0.000")
    expect(page.locator(".gauge").first).to_have_text(re.compile(r"\d"))
    followed = page.inner_text("#example")
    press(page, "Next example")
    expect(page.locator("#example")).not_to_have_text(followed)


def test_a_pinned_run_stays_and_the_model_downloads(visit):
    page = visit()
    loss = stepped(page, 2)
    press(page, "Pin this run")
    page.select_option("#activation", "relu")
    expect(page.locator("#epoch")).to_have_text("0")
    expect(page.locator("#pinned")).to_contain_text(re.compile(f"Tanh → ReLU.*{loss}"))
    with page.expect_download() as saving:
        press(page, "Model")
    assert strate.load(saving.value.path()).network.activations == ("relu", "relu")


def test_an_uploaded_file_stays_text(visit):
    page = visit()
    rows = [f"{n % 7},{n % 5},{n},{MARKUP if n % 2 else 'b'}" for n in range(40)]
    file = {"name": "<b>.csv", "mimeType": "text/csv"}
    page.set_input_files("#file", {**file, "buffer": b"1" * 2_000_001})
    expect(page.locator("#refusal")).to_contain_text("2,000,000 bytes")
    content = "\n".join([f"{MARKUP},b,c,kind", *rows]).encode()
    page.set_input_files("#file", {**file, "buffer": content})
    expect(page.locator(".map .key").first).to_have_text(MARKUP)
    page.check("#columns-2")
    expect(page.locator(".unit .before")).to_have_text([MARKUP, "b", "c"])
    page.select_option("#target", "2")
    expect(page.locator("#test-accuracy")).to_have_text("–")
    expect(page.locator("#file-name")).to_have_text("<b>.csv")
    expect(page.locator("main img")).to_have_count(0)


def test_language_and_theme_follow_the_browser_and_keep_the_run(visit):
    page = visit("hidden=99", locale="fr-FR", color_scheme="dark")
    expect(page.locator("#refusal")).to_contain_text("Neurones cachés")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.select_option("#experiment", "start")
    expect(page.locator("#test-loss")).to_have_text(re.compile(r"^0,\d"))
    press(page, "Avancer")
    page.select_option("#language", "en")
    press(page, "Light")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    for name in ("Stacking", "Playground"):
        press(page, name)
    expect(page.locator("#epoch")).to_have_text("1")


def test_tabs_are_apart_and_closing_one_ends_its_run(visit, serving):
    with serving() as explorer:
        busy, calm = (visit(url=explorer.url) for _ in range(2))
        loss = stepped(busy, 2)
        press(busy, "Play")
        assert stepped(calm, 2) == loss
        busy.close()
        for _ in range(100):
            if len(explorer.sessions) == 1:
                break
            calm.wait_for_timeout(50)
        assert [each.scene.live.history.epochs for each in explorer.sessions] == [2]


def test_a_lost_connection_is_shown_and_the_run_comes_back(visit, serving):
    with serving() as explorer:
        page = visit(url=explorer.url)
        page.fill("#weight-0", "3")
        page.press("#weight-0", "Enter")
        loss = stepped(page, 3)
    expect(page.locator("#connection")).to_contain_text("lost")
    with serving(urlsplit(explorer.url).port):
        expect(page.locator("#connection")).to_be_empty()
        expect(page.locator("#test-loss")).to_have_text(loss)
        expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
        press(page, "Step")
        expect(page.locator("#epoch")).to_have_text("4")
