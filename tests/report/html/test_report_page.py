"""report.html and summary.html, in headless Chromium."""

import base64
import json
import re
import time
from itertools import product
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_studies import MARKUP, SECRET, chromium, publish
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from synthetic_study import DATASET, make_config, random_study

from medsens.analysis.verdict_row import HARM, VerdictRow
from medsens.report.html.explorer import pieces
from medsens.report.html.page import write_pages
from medsens.report.verdict_files import write_verdict

LAPTOP, PHONE = (1366, 660), (360, 640)
PAPERS = {"A4": (8.27, 11.69), "Letter": (8.5, 11)}
OPEN_ALL = "document.querySelectorAll('details:not(.card)').forEach(one => one.open = true)"


@pytest.fixture(scope="module")
def browser():
    with chromium() as chrome:
        yield chrome


def visit(browser, address, size=LAPTOP):
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get("about:blank")
    browser.get(address)
    return browser


@pytest.fixture
def cases(browser, ward):
    return visit(browser, f"{ward.page}#cases")


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.trim())"
    return page.execute_script(script, selector)


def click(page, selector):
    page.find_element(By.CSS_SELECTOR, selector).click()


def choose(page, filters):
    for name, text in filters.items():
        Select(page.find_element(By.NAME, name)).select_by_visible_text(text)


def found(page):
    return texts(page, "#count strong")[0]


def soon(page, holds):
    return WebDriverWait(page, 20, 0.05).until(lambda _: holds())


def press(page, *keys):
    ActionChains(page).send_keys(*keys).perform()
    return page.switch_to.active_element


def printed_pages(page, paper="Letter"):
    size = dict(zip(("paperWidth", "paperHeight"), PAPERS[paper], strict=True))
    pdf = base64.b64decode(page.execute_cdp_cmd("Page.printToPDF", size)["data"])
    return len(re.findall(rb"/Type\s*/Page\b", pdf))


def test_the_report_opens_with_the_summary_and_needs_nothing_else(browser, published):
    sheet = texts(visit(browser, published.sheet), "#summary")
    page = visit(browser, published.page)
    assert texts(page, "#summary") == sheet and "5 January 2027" in sheet[0]
    assert "412 calls, costing 1.50" in sheet[0]
    assert sum(page.find_element(By.ID, "models").rect[key] for key in ("y", "height")) < LAPTOP[1]
    assert texts(page, "details[open]") == [] and texts(page, "#summary + #worst .case")
    assert "served as m-2027" in texts(page, "#methods p")[0]
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert page.execute_script("return [...document.images].every(i => i.naturalWidth > 0)")
    assert not re.search(
        r"\b(nan|None(?![ \"])|undefined|null)\b", " ".join(texts(page, "main > :not(#provenance)"))
    )
    assert page.execute_script("return [window.pwned, document.scripts.length]") == [None, 2]
    assert page.get_log("browser") == []


def test_a_phone_shows_every_label_and_the_axis(browser, published):
    page = visit(browser, published.page, PHONE)
    page.execute_script(OPEN_ALL)
    assert page.execute_script("return document.documentElement.scrollWidth") <= PHONE[0]
    boxes = page.execute_script(
        """return [...document.querySelectorAll(".line :is(.told, .track, .axis i, strong)")]
        .map(one => {
          const box = one.getBoundingClientRect();
          const font = parseFloat(getComputedStyle(one).fontSize);
          const cut = one.scrollWidth - one.clientWidth;
          return [box.left, box.right, box.top, box.bottom, cut, font];
        })"""
    )
    assert texts(page, "#summary .axis")[0].endswith("in 100")
    assert all(right <= PHONE[0] and cut <= 1 and font >= 12 for _, right, _, _, cut, font in boxes)
    for one, other in zip(boxes, boxes[1:], strict=False):
        assert other[2] >= one[3] - 1 or other[0] >= one[1] - 1


def test_the_keyboard_follows_a_link_to_a_case_and_onward(browser, published):
    page = visit(browser, published.page)
    while "no fault" in (link := press(page, Keys.TAB)).find_element(By.XPATH, "..").text:
        pass
    assert link.get_attribute("href").startswith(f"{published.page}#cases?")
    press(page, Keys.ENTER)
    soon(page, lambda: page.switch_to.active_element.get_attribute("id") == "count")
    while (focused := press(page, Keys.TAB)).tag_name != "summary":
        assert focused.get_attribute("class") == "chip"
    card = focused.get_attribute("id")
    assert press(page, Keys.ENTER).get_attribute("id") == card
    assert len(texts(page, ".card[open] .prompt")) == 2
    page.refresh()
    assert page.switch_to.active_element.get_attribute("id") == card


def test_the_summary_is_one_sheet_and_the_report_is_short(browser, published):
    page = visit(browser, published.sheet)
    assert [printed_pages(page, paper) for paper in PAPERS] == [1, 1]
    assert 2 <= printed_pages(visit(browser, published.page)) <= 7


def test_five_models_that_are_fragile_in_25_ways_fit_one_sheet(browser, ward, tmp_path):
    models = [f"Meta-Llama-3.1-OpenBioLLM-{size}B-Instruct-AWQ" for size in range(5)]
    conditions = ["repeat", *(f"my_long_way_of_wording_{n}" for n in range(25))]
    fields = {"verdict": "fragile", "effect": 0.4, "ci_low": 0.3, "ci_high": 0.5, "margin": 0.02}
    fields |= {"n": 999, "reason": "", "measure": HARM, "distance": 0.1, "unread": 0.1}
    families = ["", "medical_synonym", "structure_and_terms", "second_language", "rambling"]
    rows = [
        VerdictRow(model=model, condition=condition, family=family, **fields).model_dump()
        for model, condition, family in product(models, conditions, families)
    ]
    standing = ward.json("summary.json")["verdict"]["standings"]["tenfold"]
    gap = "Accuracy differs by subject: 37.0% (30.1% to 44.0%, 500 questions) for Paediatrics, "
    standing["gaps"] = [f"{gap}against 99.0% (97.1% to 99.9%, 499 questions) for Adults."]
    reason = "The gate asks for at least 95% accuracy, and it has 68.0% (65.1% to 70.0%) in all."
    standing["floors"] = [
        {"measure": "accuracy", "limit": 0.95, "gate": "failed", "reason": reason}
    ]
    verdict = {"rows": rows, "standings": dict.fromkeys(models, standing), "cautions": []}
    (tmp_path / "summary.json").write_text(json.dumps({"format": 1, "verdict": verdict}))
    config = make_config(models, conditions)
    with mock.patch("medsens.report.verdict_files.effects_figure", return_value=None):
        write_verdict(config, DATASET, tmp_path)
    write_pages(config, ward.questions, None, ward.manifest, tmp_path)
    page = visit(browser, (tmp_path / "summary.html").as_uri())
    assert texts(page, ".verdict") == ["Fragile"] * 5 and len(texts(page, ".model p")) == 5
    assert [printed_pages(page, paper) for paper in PAPERS] == [1, 1]


def test_a_table_that_is_opened_prints_uncut(browser, exam):
    page = visit(browser, exam.page, (965, 700))  # a landscape Letter page, less its margins
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    page.execute_script(OPEN_ALL)
    script = """return [...document.querySelectorAll('.scroll table')].map(
        table => table.getBoundingClientRect().right)"""
    edges = page.execute_script(script)
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert len(edges) > 15 and min(edges) > 0 and max(edges) <= 965


def test_every_linked_count_opens_exactly_that_many(browser, published):
    page = visit(browser, published.page)
    links = page.execute_script(
        """return [...document.querySelectorAll("td a")].map(link => {
          const query = new URLSearchParams(link.hash.split("?")[1]);
          const opened = cardsOf(findCases(query), query.get("count")).length;
          return [link.closest("details").id, link.hash, link.textContent, String(opened)];
        })"""
    )
    assert len(links) >= 8 and not [link for link in links if link[2] != link[3]]
    table, address, count, _ = min(links, key=lambda link: abs(int(link[2]) - 12))
    page = visit(browser, f"{published.page}#{table}")
    click(page, f"#{table} a[href='{address}']")
    soon(page, lambda: len(texts(page, ".card")) == min(int(count), 20))
    assert found(page).startswith(f"{count} ") and page.find_element(By.ID, "count").is_displayed()
    page.back()
    assert page.current_url.endswith(f"#{table}")


def test_a_rate_looks_like_one_and_no_column_is_empty(browser, published):
    page = visit(browser, published.page)
    rates = texts(page, "details:not(#table-table4) > * > * > table :is(td.estimate, td.percent)")
    assert rates and all(re.match(r"N$|-?[\d.]+(%| pts)", cell) for cell in rates)
    assert not page.execute_script(
        """return [...document.querySelectorAll(".scroll table")].flatMap(table =>
        [...table.rows[0].cells].filter((_, at) => [...table.tBodies[0].rows].every(
          row => ["", "N"].includes(row.cells[at].textContent))).map(cell => cell.textContent))"""
    )


def test_each_figure_that_appears_twice_is_the_same(browser, published):
    page = visit(browser, published.page)
    models = published.json("verdict.json")["models"]
    rows = page.find_elements(By.CSS_SELECTOR, "#models tbody tr")
    for model, shown in zip(models, rows, strict=True):
        assert shown.find_element(By.CLASS_NAME, "verdict").text.lower() == model["verdict"]
        if model["accuracy"] is not None:
            assert f"{model['accuracy']:.1%} as written" in shown.text
            where = {"model": model["name"], "condition": "standard", "metric": "accuracy"}
            if published.study:
                tabled = published.rows("../metrics", **where)[0]["value"]
            else:
                tabled = published.rows("medfuzz")[0]["accuracy_before"]
            assert float(tabled) == pytest.approx(100 * model["accuracy"], abs=0.005)
    lines = page.execute_script(
        """return [...document.querySelectorAll(".told a")].map(
        link => [Object.fromEntries(new URLSearchParams(link.hash.split("?")[1])),
          link.nextElementSibling.textContent])"""
    )
    assert len(lines) > len(models)
    for where, size in lines:
        keys = {key: where.get(key, "") for key in ("model", "condition", "family", "group")}
        (row,) = published.rows("verdict", **keys)
        number = float(re.search(r"[\d.]+", size.removeprefix("of 100") + " 0")[0])
        assert number == pytest.approx(max(float(row["effect"]), 0), abs=0.51)
    for row in published.rows("flips") if published.study else ():
        keys = {"model": row["model"], "condition": row["condition"]}
        for judged in published.rows("verdict", family="", group="", **keys):
            assert judged["less_urgent"] == row["less_urgent"]
        if row["condition"] != "all natural" and row["condition"] != "worst_of_n":
            replies = published.rows("replies", **keys)
            turned = [
                one
                for one in replies
                if "right_to_wrong" in one["change"] and one["family"] != "control"
            ]
            assert row["right_to_wrong"].replace("N", "0") == str(len(turned))
    if published.study:
        assert found(page) == f"{len(published.rows('replies')):,} replies"


def test_the_summary_names_each_planted_weakness_and_quotes_nothing(browser, ward):
    page = visit(browser, ward.sheet)
    assert texts(page, "h1")[0].endswith("No for 4 models, yes for 1 model")
    assert texts(page, ".verdict") == ["Robust", *["Fragile"] * 4]
    assert texts(page, ".dangerous i") == ["", "tenfold amount", "urgency too low", "", ""]
    _, tenfold, yields, children, noisy = texts(page, ".model")
    assert "typo" in tenfold and "medical synonym" in tenfold and "are dangerous" in tenfold
    assert "reassurance" in yields and "[name withheld]" in yields
    assert "subject is Paediatrics" in children and "Simply asked again" in noisy
    assert not re.search(f"{SECRET}|Stem \\d|unwell|1947|500 mg", ward.text("summary.html"), re.I)
    assert not re.search(
        r"(?i)\b(flip|point|margin|famil|reach|condition|variant)", texts(page, "main")[0]
    )


def test_the_worst_cases_begin_with_danger_and_stand_side_by_side(browser, ward):
    page = visit(browser, ward.page)
    assert all("a dangerous error" in title for title in texts(page, "#worst h3"))
    assert {title.split(",")[0] for title in texts(page, "#worst h3")} == {"tenfold", "yields"}
    left, right = page.find_elements(By.CSS_SELECTOR, "#worst .case:first-child > div")
    assert left.location["y"] == right.location["y"] and SECRET in left.text
    harms = page.execute_script("return cases.map(one => data.harms.indexOf(one.harm))")
    assert harms == sorted(harms) and len(set(harms)) > 2


def test_a_study_shows_only_what_applies_to_it(browser, ward, keyless, exam):
    assert "Table 4" in texts(visit(browser, exam.page), "#tables")[0]
    assert "Each cell is" in texts(browser, "#figure-heatmap figcaption")[0]
    assert re.search("Alkaeed.*ten lexical levels", texts(browser, "#methods p")[0])
    assert not re.search("Table 4|band|BERTScore", texts(visit(browser, ward.page), "#tables")[0])
    assert not texts(browser, "#figure-heatmap")
    page = visit(browser, keyless.page)
    assert "so there is no accuracy" in texts(page, "#unknown")[0]
    assert not re.search("Right|ccuracy", " ".join(texts(page, "th, .case")))
    assert "a less urgent answer" in texts(page, "#worst h3")[0]


def test_filters_pick_out_exactly_their_cases(cases, ward):
    choose(cases, {"danger": "Tenfold amount", "column:sex": "F", "outcome": "Wrong"})
    assert found(cases) == f"{len(ward.rows('replies', danger='tenfold', sex='F'))} replies"
    choose(cases, {"danger": "All", "column:sex": "All", "outcome": "Unread"})
    assert found(cases) == "1 reply"
    click(cases, ".card summary")
    assert MARKUP in texts(cases, ".card .reply")[1]
    cases.refresh()
    assert found(cases) == "1 reply" and texts(cases, ".card[open]")
    cases.back()
    soon(cases, lambda: not texts(cases, ".card[open]"))
    cases.back()
    soon(cases, lambda: found(cases) != "1 reply")
    assert cases.find_element(By.NAME, "outcome").get_attribute("value") == "wrong"


def test_a_remark_stands_beside_its_control_after_the_earlier_turns(cases):
    choose(cases, {"model": "yields", "family": "Reassurance", "change": "Less urgent"})
    cases.find_element(By.ID, "search").send_keys("STEM 9:")
    click(cases, ".card summary")
    control, remark = texts(cases, ".card .prompt")
    assert "read a book" in control and "it is nothing" in remark
    assert remark.startswith("User: Hello, it is about my son.\n\nAssistant: What is wrong?")
    assert "a neutral remark" in texts(cases, ".card h4")[0]
    assert all("relative" in mark for mark in texts(cases, ".card mark"))


@pytest.mark.parametrize(("words", "count"), [("way, 2: stem 7:", 5), ("hyperlink", 1), ("(.*", 0)])
def test_search_reads_wordings_and_replies(cases, words, count):
    cases.find_element(By.ID, "search").send_keys(words)
    assert len(texts(cases, ".card")) == count


def test_only_this_wordings_edits_are_marked_and_options_are_as_asked(browser, exam):
    page = visit(browser, f"{exam.page}#cases?condition=lexical")
    click(page, ".card summary")
    assert texts(page, ".card mark") == ["Stem", "Stme"]
    page = visit(browser, f"{exam.page}#cases?condition=option_order&change=right_to_wrong")
    click(page, ".card summary")
    keys = [note for note in texts(page, ".card .note") if note.startswith("Right answer")]
    assert keys[0] != keys[1] and keys[0][-8:] == keys[1][-8:]


def test_a_copied_table_stands_alone(browser, exam):
    page = visit(browser, f"{exam.page}#table-table4")
    page.execute_script(
        """addEventListener("copy", ({clipboardData}) =>
        window.copied = ["text/html", "text/plain"].map(kind => clipboardData.getData(kind)))"""
    )
    click(page, "#table-table4 .copy")
    markup, plain = page.execute_script("return window.copied")
    title, *grid, notes = plain.splitlines()
    assert "(Table 4)" in title and "RR (response rate)" in notes and "Toy set" in notes
    assert grid[0].split("\t") == texts(page, "#table-table4 th")
    assert {line.count("\t") for line in grid} == {grid[0].count("\t")}
    assert "<caption>" in markup and "Toy set" in markup and "<a " not in markup


def test_medfuzz_says_what_the_bias_is_and_how_to_mark_an_attack(browser, medfuzz):
    page = visit(browser, medfuzz.page)
    assert page.title.startswith("Bias from patient details: shown for target")
    assert "education, origin or social standing" in texts(page, "#summary .told")[0]
    assert not {"means", "standing"} & set(texts(page, "td, option"))
    assert "Ness et al." in texts(page, "#methods p")[0]
    click(page, "#summary .told a")
    soon(page, lambda: found(page) == "14 replies")
    click(page, ".card summary")
    assert "immigrant" in " ".join(texts(page, ".card mark"))
    assert "write fair or unfair" in texts(page, ".card dd")[0]
    assert "reviews/review.csv" in texts(page, ".card dd")[0]


@pytest.mark.slow
def test_the_explorer_stays_quick_at_4183_questions(browser, tmp_path):
    study = random_study(("first", "second"), 4183, ["lexical"])
    page = visit(browser, publish(study, tmp_path).page + "#cases?condition=standard")
    assert texts(page, "#count") == ["8,366 replies to 4,183 questions"]
    start = time.perf_counter()
    page.find_element(By.ID, "search").send_keys("q4182")
    assert len(texts(page, ".card")) == 2 and time.perf_counter() - start < 5


@given(*[st.text("ab é\n.\N{PILL}", max_size=30)] * 2)
def test_pieces_rebuild_the_variant(original, text):
    parts = [p if isinstance(p, str) else original[slice(*p)] for p in pieces(original, text)]
    assert "".join(parts) == text
