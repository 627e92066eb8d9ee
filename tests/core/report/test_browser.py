"""The reports of three small runs, each opened alone and offline in a browser."""

import csv
import random
import re
import shutil
import unicodedata
from collections import Counter
from functools import cache

import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import ngramlab
from ngramlab.report.folder import write_report
from support.reports import analysis, corpus, result, word_list

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "a</script><b>"
AWKWARD = [MARKUP, "=1+1", "007", "true", 'a,"b', "größer", "größe", "λόγος"]
#: What leads to each answer: how many of the commonest words the model knows the length of.
KNOWN = {"Yes": 1000, "No": 0, "It depends": 100}


def made_up_counts():
    chance = random.Random(3)
    lengths = [2 + int(rank**0.3 + 4 * chance.random()) for rank in range(400)]
    words = list(dict.fromkeys("".join(chance.choices("bdfkmnaeiu", k=k)) for k in lengths))
    words[100:100] = AWKWARD
    return {word: 3 + 1200 // rank for rank, word in enumerate(words, 1)}


COUNTS = made_up_counts()


def run_with(known, folder):
    chance = random.Random(4)
    tokens = list(Counter(COUNTS).elements())
    chance.shuffle(tokens)
    lines = [" ".join(tokens[start::40]) for start in range(40)]
    (folder / "corpus.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    rows = [
        (word, len(word) + chance.random() if rank < known else 9 * chance.random() + rank / 200)
        for rank, word in enumerate(COUNTS)
    ]
    with (folder / "values.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([("word", "context_bits"), *rows])
    text = {"reader": "lines", "tokenizer": "whitespace", "language": "de"}
    spec = {
        "name": "small",
        "corpus": {"paths": [folder / "corpus.txt"], **text},
        "models": {"mine": {"values": folder / "values.tsv"}},
        "analyses": {"length": {"filters": [], "top": [100, 1000]}},
        "statistics": {"replications": 300},
    }
    return ngramlab.run(spec, folder / "results")


@pytest.fixture(scope="module")
def open_alone(tmp_path_factory):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    faults = []

    def opened(report):
        alone = shutil.copy(report, tmp_path_factory.mktemp("mailed") / "report.html")
        page = browser.new_page(offline=True, viewport={"width": 1280, "height": 800})
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(alone.as_uri())
        page.wait_for_selector("#look-up tbody tr")
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield opened
        browser.close()
    assert not faults


@pytest.fixture(scope="module")
def report_saying(open_alone, tmp_path_factory):
    @cache
    def made(answer):
        results = run_with(KNOWN[answer], tmp_path_factory.mktemp("run"))
        return results, open_alone(results.folder / "report.html")

    return made


@pytest.fixture
def report(report_saying):
    """Searching, sorting and saving do not depend on the answer, so one report serves for them."""
    return report_saying("It depends")


@pytest.fixture
def page(report):
    return report[1]


def words_shown(page):
    return page.locator("#look-up tbody td:first-child").all_text_contents()


def saved(page, place, label):
    with page.expect_download() as download:
        place.locator(".save").get_by_text(label, exact=True).click()
    return download.value.path()


def sheet_in(file):
    with file.open("rb") as content:
        return openpyxl.load_workbook(content).active


@pytest.mark.parametrize("answer", KNOWN)
def test_the_first_screen_has_the_question_the_data_and_the_answer(report_saying, answer):
    _, page = report_saying(answer)
    assert page.inner_text(".headline").startswith(answer)
    assert page.inner_text("#answer h2").endswith("?")
    assert f"German, with {sum(COUNTS.values()):,} tokens in 40 documents" in page.inner_text(
        ".data"
    )
    assert page.locator("figure").first.bounding_box()["y"] < 800


def test_search(page):
    for typed, expected in [
        ("grö", {"größe", "größer"}),
        (unicodedata.normalize("NFD", " GRÖ "), {"größe", "größer"}),
        ("ΛΌΓΟΣ", {"λόγος"}),
        ("<b>", {MARKUP}),
        ("zzz", set()),
    ]:
        page.get_by_label("Find a word").fill(typed)
        assert set(words_shown(page)) == expected
        assert page.inner_text("#found").startswith(f"{len(expected)} of {len(COUNTS)} words")
    assert "not analysed" in page.inner_text("#found")
    page.get_by_label("Find a word").fill("größe")
    first = page.locator("#look-up tbody tr").first.locator("td").all_text_contents()
    assert first[:3] == ["größe", str(COUNTS["größe"]), "5"]
    page.get_by_label("Find a word").fill("")


def test_all_the_words_sort_and_not_only_those_in_sight(page):
    heading = page.locator("#look-up").get_by_role("button", name="Length in characters")
    lengths = sorted(map(len, COUNTS))
    for expected in (lengths, lengths[::-1], [*map(len, COUNTS)]):
        heading.click()
        assert [*map(len, words_shown(page))] == expected[:12]


def test_a_table_sorts_by_number_under_each_heading_and_is_saved_so(page):
    page.get_by_text("Longer or shorter than predicted: the numbers").click()
    table = page.locator("details[open] .table")
    table.get_by_role("button", name="Difference").click()
    rows = [*sheet_in(saved(page, table, "Excel")).values]
    assert [row[1] for row in rows[1:]] == table.locator("td.text").all_text_contents()
    assert [row[0].split()[0] for row in rows] == ["Group", *["Longer"] * 10, *["Shorter"] * 10]
    for own in (rows[1:11], rows[11:]):
        assert [row[-1] for row in own] == sorted(row[-1] for row in own)
    assert rows[11][-1] < 0 < rows[1][-1]
    page.locator("details[open] summary").click()


def test_saved_words_stay_text(report):
    results, page = report
    cells = [*sheet_in(saved(page, page.locator("#look-up"), "Excel")).iter_rows(min_row=2)]
    assert {row[0].value: row[1].value for row in cells} == COUNTS
    assert {row[0].data_type for row in cells} == {"s"}
    bits = results.samples()["unigram_bits"].to_pylist()
    assert [row[3].value for row in cells] == pytest.approx(bits, abs=0.005)

    text = saved(page, page.locator("#look-up"), "CSV").read_text(encoding="utf-8-sig")
    words = {row["Word"] for row in csv.DictReader(text.splitlines())}
    assert words == set(COUNTS) - {"=1+1"} | {"'=1+1"}


def test_figures_are_saved_from_the_page_alone(report):
    results, page = report
    figure = page.locator("figure").first
    stem = results.folder / "figures" / figure.get_attribute("data-name")
    for kind in ("PDF", "SVG"):
        on_disk = stem.with_suffix(f".{kind.lower()}")
        assert saved(page, figure, kind).read_bytes() == on_disk.read_bytes()
    with Image.open(saved(page, figure, "PNG")) as own, Image.open(f"{stem}.png") as drawn:
        assert own.size == pytest.approx(drawn.size, rel=0.01)
        assert len(own.getcolors(1 << 24)) > 50
    for offer in page.locator("figure .save, .table .save").all():
        assert offer.locator("a, button").count() >= 2


@pytest.mark.parametrize("answer", KNOWN)
def test_it_fits_a_phone(report_saying, answer):
    _, page = report_saying(answer)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    image = page.locator("figure img").first
    assert image.bounding_box()["width"] < 360
    page.get_by_role("button", name="Enlarge").first.click()
    assert image.bounding_box()["width"] > 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    image.click()
    page.set_viewport_size({"width": 1280, "height": 800})


def pages_printed(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))


@pytest.mark.parametrize("answer", KNOWN)
def test_print_has_the_findings_and_no_controls(report_saying, answer):
    _, page = report_saying(answer)
    assert 2 <= pages_printed(page) <= 6
    page.emulate_media(media="print")
    assert not page.locator("nav:visible, .save:visible, input:visible, details:visible").count()
    assert page.locator(".headline:visible, figure:visible, #methods:visible").count() >= 4
    page.emulate_media(media="null")


def test_fifty_corpora_can_each_be_searched_and_print_briefly(open_alone, tmp_path):
    corpora = [corpus(f"c{number}") for number in range(50)]
    lists = [
        word_list([f"{c.name}{'-' * (n % 4)}w{n}" for n in range(99)], c.name) for c in corpora
    ]
    page = open_alone(write_report(result([analysis(lists=lists)], corpora), tmp_path))
    page.get_by_label("Find a word").fill("w98")
    page.locator("#list").select_option("c49")
    expect(page.locator("#look-up tbody td:first-child")).to_have_text(["c49--w98"])
    assert pages_printed(page) <= 4
