"""The page in Chromium. Every visit also checks that it makes no request and logs no error."""

import re

import pytest
from support.explained import PASS_ON, draw, make_job, page_data

from mrlab.loading.discovery import bundled_jobs

STAGES = ["split", "map", "combine", "partition", "sort", "reduce", "output"]
PHONE, LAPTOP = (360, 740), (1280, 720)
MARKUP = "</script><script>alert(1)</script><img src=x><!--"


@pytest.fixture(scope="module")
def wordcount(tmp_path_factory):
    text = "hello world hello\nhello java python\nhello python\nhello java\n"
    return draw(tmp_path_factory.mktemp("wordcount"), "wordcount", text, reducers=3)


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Too many records to show, in too many tasks."""
    folder = tmp_path_factory.mktemp("crowd")
    text = "".join(f"key{number % 700}\t{'long ' * 30}\n" for number in range(2000)) + "needle\t1\n"
    many = {"mapreduce.job.maps": "20"}
    return draw(folder, make_job(folder / "job"), text, reducers=60, properties=many, follow=["needle"])


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    return draw(tmp_path_factory.mktemp("weather"), "weather", reducers=2)


@pytest.fixture(scope="module")
def pagerank(tmp_path_factory):
    return draw(tmp_path_factory.mktemp("pagerank"), "pagerank")


def journey(tab):
    return tab.locator(".journey b").all_text_contents()


def followed_rows(tab):
    """By stage, for the stages that have any."""
    found = {stage: tab.locator(f".cell[data-stage={stage}] .row.followed").count() for stage in STAGES}
    return {stage: count for stage, count in found.items() if count}


def current_stage(tab):
    return tab.locator(".stage[aria-current=true] b").all_text_contents()


def overflow(tab):
    return tab.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def test_a_click_follows_a_key_through_every_stage(visit, wordcount):
    tab = visit(wordcount)
    assert followed_rows(tab) == {}
    tab.locator(".cell[data-stage=map] .row", has_text="hello").first.click()
    assert followed_rows(tab) == dict(zip(STAGES, [4, 5, 2, 2, 2, 1, 1], strict=True))
    assert journey(tab) == ["4", "5", "2", "2", "2", "1", "1"]
    panel = tab.text_content("#follow")
    assert "127791473 mod 3 = 2" in panel
    assert "Before java: at the first difference, h (hex 68) < j (hex 6A)" in panel
    tab.reload()
    assert tab.text_content("#follow") == panel


def test_the_keyboard(visit, wordcount):
    tab = visit(wordcount)
    seen = []
    for _ in range(8):
        tab.keyboard.press("ArrowRight")
        seen += current_stage(tab)
    assert seen == ["Splits", "Map", "Combine", "Partition", "Sort & group", "Reduce", "Part files"]
    for name in ("ArrowRight", "PageDown", "PageDown", "ArrowLeft", "j", "j"):
        tab.keyboard.press(name)
    assert current_stage(tab) == ["Map"]
    assert tab.locator("#follow h2").first.text_content() == "Following world"
    tab.keyboard.type("/java\n")
    assert tab.locator("#follow h2").first.text_content() == "Following java"
    tab.keyboard.press("Escape")
    assert current_stage(tab) == []
    assert tab.is_hidden("#follow")


def test_arrows_are_as_wide_as_their_records_and_the_charts_agree(visit, wordcount):
    tab = visit(wordcount)
    arrows = tab.eval_on_selector_all(
        ".arrow[data-amount]", "all => all.map(a => [+a.dataset.amount, +a.getAttribute('stroke-width')])"
    )
    assert len({amount for amount, _ in arrows}) > 3
    assert len({round(width / amount, 6) for amount, width in arrows}) == 1
    assert tab.locator(".load .bars > :nth-child(3n)").all_text_contents() == ["0", "3", "4"]
    assert tab.text_content(".saving .figure") == "30%"
    assert tab.locator(".times .bar").count() == 5
    assert tab.locator("tr", has_text="Map output records").text_content().endswith("10")


def test_light_and_dark(visit, wordcount):
    tab = visit(wordcount)
    red = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)"
    assert tab.evaluate(red) > 200
    tab.emulate_media(color_scheme="dark")
    tab.reload()
    assert tab.evaluate(red) < 50
    tab.keyboard.press("t")
    assert tab.evaluate(red) > 200
    tab.reload()
    assert tab.evaluate(red) > 200


def test_markup_stays_text_wherever_it_comes_from(visit, tmp_path):
    mapper = f"""import sys
print("reporter:counter:" + {MARKUP!r} + "g," + {MARKUP!r} + "n,1", file=sys.stderr)
print({MARKUP!r}, file=sys.stderr)
sys.stdout.write(sys.stdin.read())"""
    job = make_job(tmp_path / "<script>{{ 7 }}", f"description = {MARKUP!r}", mapper=mapper)
    name = "<script>alert(3)<.txt"
    tab = visit(draw(tmp_path, job, f"{MARKUP}\t{MARKUP}\n", name=name, reducers=2))
    tab.keyboard.press("j")
    assert tab.text_content("h1") == "<script>{{ 7 }}"
    assert tab.text_content(".heading p") == MARKUP
    assert name in tab.text_content("footer")
    assert name in tab.locator(".cell[data-stage=split] h3").first.text_content()
    assert tab.text_content(".cell[data-stage=output] .row") == MARKUP * 2
    assert MARKUP in tab.text_content("#follow")
    assert f"{MARKUP}g{MARKUP}n" in tab.text_content(".counters")
    assert MARKUP in tab.text_content(".logs")
    assert tab.locator("script").count() == 3
    assert tab.locator("img").count() == 0


def test_what_cannot_be_seen_is_shown(visit, tmp_path):
    mapper = r"import sys; sys.stdout.buffer.write(b'a b \t\x1b\xff\xe2\x80\x8b\xe3\x80\x80c  \n')"
    tab = visit(draw(tmp_path, make_job(tmp_path / "job", "", mapper=mapper), "", reducers=0))
    signs = tab.eval_on_selector_all(".cell[data-stage=map] .sign", "all => all.map(sign => sign.dataset.sign)")
    assert signs == ["·", "→", "\\x1B", "\\xFF", "U+200B", "U+3000", "··"]
    assert tab.locator(".stage b").all_text_contents() == ["Splits", "Map", "Part files"]


def test_a_sample_is_labelled_and_its_key_is_at_every_stage(visit, crowd):
    tab = visit(crowd)
    assert "Sample" in tab.text_content("#sample")
    assert "2,001 lines" in tab.text_content("#caption")
    assert tab.locator("#follow h2").first.text_content() == "Following needle"
    assert followed_rows(tab) == {stage: 1 for stage in STAGES if stage != "combine"}
    last = tab.locator(".cell[data-stage=sort] .tasks button").nth(20)
    number = last.text_content()
    last.click()
    assert tab.get_by_text(f"To reducer {number}", exact=True).count() == 1


def test_the_tour_and_a_key_go_on_into_later_steps(visit, tmp_path):
    job = make_job(tmp_path / "job", PASS_ON + 'side_output = "side.txt"\n' + PASS_ON + PASS_ON + "key_fields = 2\n")
    tab = visit(draw(tmp_path, job, "a\t1\nb\t2\n"), "#stage=output&key=b")
    assert "side.txt" in tab.text_content("#caption")
    tab.keyboard.press("ArrowRight")
    assert tab.text_content("#steps [aria-current=true] b") == "Step 2 "
    assert "reads from the input." in tab.text_content("#caption")
    tab.locator("#follow p", has_text="In step 3").locator("button").click()
    assert tab.text_content("#steps [aria-current=true] b") == "Step 3 "
    assert tab.locator("#follow h2").first.text_content() == "Following b2"


def test_empty_input_and_an_idle_reducers_output(visit, tmp_path):
    job = make_job(tmp_path / "job", '[[step]]\nreducer = "reducer.py"', reducer="print('total', 0)")
    tab = visit(draw(tmp_path, job, ""))
    assert "The input is empty" in tab.text_content("#caption")
    assert "Hadoop drops" in tab.text_content(".cell[data-stage=reduce]")
    for name in ["j", *["ArrowRight"] * 6]:
        tab.keyboard.press(name)
    assert tab.locator(".cell[data-stage=output] .row").count() == 0


def test_a_phone_scrolls_the_flow_and_never_the_page(visit, crowd):
    tab = visit(crowd, size=PHONE)
    assert overflow(tab) == 0
    for _ in range(6):
        tab.keyboard.press("ArrowRight")
        box = tab.locator(".stage[aria-current=true]").bounding_box()
        assert 0 <= box["x"] <= PHONE[0] - box["width"]
        assert overflow(tab) == 0


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)])
def test_a_projector_shows_every_stage_and_the_reasons_at_once(visit, wordcount, size):
    tab = visit(wordcount, "#key=hello", size)
    flow, panel = (tab.locator(name).bounding_box() for name in ("#flow", "#follow"))
    assert flow["x"] + flow["width"] <= size[0]
    assert flow["y"] + flow["height"] <= panel["y"] + 1 <= size[1] - panel["height"]


@pytest.mark.parametrize(
    "job",
    [
        pytest.param(name, marks=() if name in ("join", "kmeans") else pytest.mark.slow)
        for name in bundled_jobs()
        if "java" not in name
    ],
)
def test_every_lesson_can_be_toured_with_a_key(visit, tmp_path, job):
    page = draw(tmp_path, job)
    tab = visit(page, size=LAPTOP)
    for number in range(len(page_data(page))):
        for name in (str(number + 1), "Escape", "j"):
            tab.keyboard.press(name)
        assert {"split", "map"} <= set(followed_rows(tab))
        assert "0" not in journey(tab)
        for _ in range(tab.locator(".stage").count()):
            tab.keyboard.press("ArrowRight")
            assert not re.search(r"undefined|NaN|\[object", tab.inner_text("main"))
        assert current_stage(tab) == ["Part files"]


def test_what_is_not_proved_is_a_question_mark_with_its_reason(visit, tmp_path):
    script = "import sys, random\nfor line in sys.stdin: print(random.random(), 1, sep='\\t')"
    toml = '[[step]]\nmapper = "script.py"\nreducer = "script.py"'
    tab = visit(draw(tmp_path, make_job(tmp_path / "job", toml, script=script), "a\nb\n"))
    tab.keyboard.press("j")
    assert journey(tab) == ["?", "1", "1", "1", "?", "?"]
    assert followed_rows(tab) == {"map": 1, "partition": 1, "sort": 1}
    assert "cannot tell which lines gave this key: the mapper writes something else" in tab.text_content(".evidence")
    assert "cannot tell what the reducer wrote for it" in tab.text_content(".evidence")


def test_a_reading_that_the_reducer_drops(visit, weather):
    tab = visit(weather)
    tab.keyboard.type("/1950-10 27\n")
    assert journey(tab) == ["1", "1", "1", "1", "none", "none"]
    assert "The reducer wrote nothing for it" in tab.text_content(".evidence")


@pytest.mark.parametrize("typed", ["1950-10", "1950-10 41 1950-10-02", r"1950-10\t41\t1950-10-02", "1950-10→41"])
def test_a_key_with_several_fields_can_be_typed(visit, weather, typed):
    tab = visit(weather)
    tab.keyboard.type(f"/{typed}\n")
    assert tab.locator(".cell[data-stage=reduce] .row.followed").all_text_contents() == ["1950-10-0241"]


def test_a_key_that_is_not_in_the_sample_is_never_replaced_by_another(visit, crowd):
    tab = visit(crowd)
    for typed in ("need", "eedle", "Needle"):
        tab.keyboard.press("Escape")
        tab.keyboard.press("Escape")
        tab.fill("#search", typed)
        tab.keyboard.press("Enter")
        assert "not in the sample" in tab.evaluate("document.getElementById('search').validationMessage")
        assert tab.is_hidden("#follow")


def test_a_chinese_key_can_be_typed_and_the_recipe_gives_its_hash(visit, tmp_path):
    tab = visit(draw(tmp_path, make_job(tmp_path / "job"), '你好\t1\n"\\u4e16"\t2\n', reducers=2))
    tab.keyboard.type("/世\n")
    assert tab.locator("#follow h2").first.text_content() == 'Following "\\u4e16", JSON for 世'
    assert "negative" not in tab.text_content("#follow")
    tab.keyboard.type("/你好\n")
    assert "starts at 1, and for each byte multiplies by 31 and adds the byte, keeping 31 bits. " in tab.inner_text(
        "#follow"
    )
    assert "from hex 80 up counts as negative: its value minus 256" in tab.inner_text("#follow")
    value = 1
    for byte in "你好".encode():
        value = (value * 31 + (byte - 256 if byte >= 0x80 else byte)) % 2**31
    assert f"hash(你好) = {value}" in tab.text_content(".sum")


def test_captions_say_only_what_applies(visit, wordcount, tmp_path):
    tab = visit(wordcount, "#stage=output")
    assert "separator" not in tab.text_content("#caption")
    assert "by reducer, then key" in tab.locator(".cell[data-stage=combine]").first.text_content()
    job = make_job(
        tmp_path / "job", '[[step]]\nreducer = "reducer.py"', reducer="import sys; print(len(sys.stdin.read()))"
    )
    assert "has gained one" in visit(draw(tmp_path, job, "a\n"), "#stage=output").text_content("#caption")


def test_on_a_laptop_no_reading_is_cut_off(visit, weather):
    tab = visit(weather, size=LAPTOP)
    cut_off = "rows => rows.map(row => row.scrollWidth > row.clientWidth || row.scrollHeight > row.clientHeight + 2)"
    assert set(tab.eval_on_selector_all(".row", cut_off)) == {False}


def test_on_a_laptop_each_partition_shows_a_record_and_a_way_to_the_rest(visit, tmp_path):
    text = "".join(f"key{number}\t1\n" for number in range(90))
    page = draw(tmp_path, make_job(tmp_path / "job"), text, reducers=3, properties={"mapreduce.job.maps": "3"})
    tab = visit(page, "#key=key7", LAPTOP)
    cards = tab.locator(".partitions .card:not(.folded)")
    assert all(card.locator(".row").count() and card.locator("button.more").count() for card in cards.all())
    records = int(cards.first.locator("button.more").text_content().strip("⋮"))
    cards.first.locator("button.more").click()
    assert cards.first.locator(".row").count() == records > 3


@pytest.mark.parametrize("page", ["wordcount", "weather", "crowd", "pagerank"])
def test_on_a_laptop_the_panel_covers_no_card(visit, request, page):
    tab = visit(request.getfixturevalue(page), size=LAPTOP)
    tab.keyboard.type("2j")
    flow, panel = (tab.locator(name).bounding_box() for name in ("#flow", "#follow"))
    assert flow["y"] + flow["height"] <= panel["y"] + 1 <= LAPTOP[1] - panel["height"] + 1


def test_on_a_phone_a_heavy_key_brings_its_panel_into_view(visit, wordcount):
    tab = visit(wordcount, size=PHONE)
    tab.locator(".heaviest button.key").last.click()
    panel = tab.locator("#follow").bounding_box()
    assert -1 <= panel["y"] <= PHONE[1] - panel["height"] + 1


# For each piece of text, this finds its size and its contrast with all the backgrounds behind it, as WCAG defines it.
LEGIBILITY = """() => {
  const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const paint = (colour) => {
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
    const linear = [...pixel.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  const background = (element) => {
    if (element.parentElement) background(element.parentElement);
    return paint(getComputedStyle(element).backgroundColor);
  };
  const hasText = (element) => element.dataset.sign || [...element.childNodes].some((n) => n.data?.trim());
  return [...document.body.querySelectorAll("*")].filter((e) => hasText(e) && e.checkVisibility()).map((element) => {
    const style = getComputedStyle(element);
    const [behind, text] = [background(element), paint(style.color)];
    return [element.outerHTML.slice(0, 80), parseFloat(style.fontSize), Math.max(behind / text, text / behind)];
  });
}"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_all_text_is_large_enough_and_has_enough_contrast(visit, tmp_path, theme):
    text = "".join(f"{letter} {letter}\n" for letter in "abcdefgh")
    page = draw(tmp_path, "wordcount", text, reducers=16)
    for size, key in (LAPTOP, ""), ((1024, 768), "&key=a"), (PHONE, "&key=f"):
        texts = visit(page, f"#theme={theme}{key}", size).evaluate(LEGIBILITY)
        assert len(texts) > 100
        assert [text for text in texts if text[1] < 12 or text[2] < 4.5] == []
