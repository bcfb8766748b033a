"""Loops and several inputs on the page, in Chromium."""

import pytest
from support.explained import PASS_ON, draw, make_job

COUNTDOWN = """import sys
for line in sys.stdin:
    key, number = line.split()
    left = max(int(number) - 1, 0)
    print(key, left, sep="\\t")
    print(f"reporter:counter:Count,Left,{left}", file=sys.stderr)"""
COUNTDOWN_STEP = '[[step]]\nmapper = "cat"\nreducer = "countdown.py"\nrepeat = {limit}\nuntil_zero = "Count.Left"\n'


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loop")
    job = make_job(folder / "job", COUNTDOWN_STEP.format(limit=20) + PASS_ON, countdown=COUNTDOWN)
    return draw(folder, job, "a\t6\nb\t2\n")


def test_a_loop_says_which_rounds_are_drawn_and_how_its_counter_went(visit, loop):
    tab = visit(loop)
    assert tab.locator("#steps b").all_text_contents() == [*(f"Step 1, round {n} " for n in (1, 2, 6)), "Step 2 "]
    assert tab.text_content("#steps .skipped") == "rounds 3 to 5not drawn"
    assert "It ran 6 rounds, of which 1, 2 and 6 are drawn" in tab.text_content("#loop")
    assert "Count.Left went 6 → 4 → 3 → 2 → 1 → 0. That ended the loop" in tab.text_content("#loop")
    assert tab.locator(".rounds .bars > :nth-child(3n)").all_text_contents() == list("643210")
    tab.locator(".rounds button", has_text="Round 6").click()
    tab.keyboard.press("ArrowRight")
    tab.reload()
    assert "reads from step 1, round 5." in tab.text_content("#caption")
    assert tab.locator(".cell[data-stage=split] .row").all_text_contents() == ["1a1", "2b0"]
    tab = visit(loop, "#step=1&round=2&stage=output&key=a")
    assert "the input of step 1, round 3." in tab.text_content("#caption")
    assert "In step" not in tab.text_content("#follow")
    tab.keyboard.press("4")
    assert tab.is_hidden("#loop")


def test_a_loop_that_its_limit_ended_says_so(visit, tmp_path):
    job = make_job(tmp_path / "job", COUNTDOWN_STEP.format(limit=3), countdown=COUNTDOWN)
    tab = visit(draw(tmp_path, job, "a\t9\n"))
    assert "It ran 3 rounds. " in tab.text_content("#loop")
    assert "It never reached 0: the limit of 3 rounds ended the loop" in tab.text_content("#loop")
    assert tab.locator("#steps .skipped").count() == 0


def test_rounds_of_several_steps_name_their_side_files(visit, tmp_path):
    toml = f'{PASS_ON}name = "first"\n{PASS_ON}side_output = "side.txt"\nrepeat = 5\nrepeat_from = "first"\n'
    page = draw(tmp_path, make_job(tmp_path / "job", toml), "a\t1\n")
    tab = visit(page, "#step=1&round=5&stage=split")
    assert tab.locator("#steps button").count() == 6
    assert tab.locator("#steps .skipped").all_text_contents() == ["rounds 3 to 4not drawn"]
    assert "reads from the input. " in tab.text_content("#caption")
    assert "side.txt from step 2, round 4." in tab.text_content("#caption")


def test_a_join_says_where_each_split_comes_from(visit, tmp_path):
    page = draw(tmp_path, "join")
    tab = visit(page, "#step=2&stage=split&key=c1", (1280, 720))
    assert "reads from the input customers." in tab.text_content("#caption")
    tab.locator("#follow p", has_text="In step 3").locator("button").click()
    assert tab.locator("#follow h2").first.text_content() == "Following c1customer"
    tab.keyboard.press("Escape")
    for card in tab.locator(".cell[data-stage=split] .card:not(.folded)").all():
        source = "step 1 (tagged-orders)" if "order" in card.locator(".row").first.text_content() else "step 2"
        assert f"from {source}" in card.text_content()
    assert len(set(tab.locator(".cell[data-stage=split] .remark", has_text="from").all_text_contents())) == 2
