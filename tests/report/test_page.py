"""The report of a small run of all the documents' studies and two of a user's, in a real browser."""

import csv
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import altair as alt
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from running import LINE, run_steps, shipped

from bagstudy import storage
from bagstudy.documents.claims.statements import STATEMENTS
from bagstudy.pipeline import layout
from bagstudy.report.charts import export, table_charts
from bagstudy.starter import made_up_portfolio

pytestmark = pytest.mark.slow

TITLE = "</script><b>{{ x }}"
NAME = "=1+1 \"<img src=x>' \\ $(touch a) ../{b}"
BUILT_IN = ["constructor", "__proto__", "toString"]  # every JavaScript object has these
FORMULAS = ["a;=1+1", "＝1", "b\t@A1"]
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")
SMALL = {"replicates": 5, "infinite_size": 2000}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    studies = {name: shipped(name, **SMALL) for name in ("motor", "learners", "illustration", "stumps")}
    studies["friedman_hall"] = shipped(
        "friedman_hall", **SMALL, train_sizes=[100], bagging={"trees": 5, "matched_g": [1, 4]}
    )
    studies["own"] = LINE | {
        "title": TITLE,
        "features": {NAME: {"levels": [NAME, TITLE]}},
        "scenarios": {NAME: {"family": "gamma", "shape": 2, "mean": 1}},
        "learners": {name: {"max_depth": 1} for name in (NAME, *BUILT_IN[:2], *FORMULAS[:2])},
    }
    table = pl.read_csv(made_up_portfolio(2000)).with_columns(
        pl.col("region").replace({"city": NAME, "town": TITLE}),
        constructor=pl.Series(BUILT_IN + FORMULAS).gather(pl.int_range(2000, eager=True) % 6),
        tariff=pl.col("power") / 50,
    )
    table.rename({"age": NAME}).write_csv(folder / "table.csv")
    data = {
        "path": "table.csv",
        "family": "poisson",
        "response": "claims",
        "exposure": "exposure",
        "features": [NAME, "region", "constructor"],
    }
    studies["table"] = {
        "data": data,
        "learners": {TITLE: {"max_depth": 3}, "constructor": {"max_depth": 1}},
        "validation": {"repeats": 1},
        "rivals": {"gam": False, "boosting": False, "toString": {"column": "tariff"}},
        "bagging": {"trees": 5, "matched_g": [1]},
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run_steps(studies, report=True)
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def opened(browser, run, width, **options):
    """The report alone in a folder, as when it was sent on. It may ask for nothing, and log no error."""
    (sent := run / "sent").mkdir(exist_ok=True)
    url = Path(shutil.copy(run / layout.REPORT, sent)).as_uri()
    page, complaints = browser.new_page(viewport={"width": width, "height": 800}, **options), []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on(
        "request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or complaints.append(sent.url)
    )
    page.goto(url)
    yield page
    page.close()
    assert complaints == []


@pytest.fixture(scope="module", params=[1280, 390], ids=["desk", "phone"])
def page(request, browser, run):
    yield from opened(browser, run, request.param, has_touch=True)


@pytest.fixture
def paper(browser, run):
    """As wide as the text of an A4 page."""
    for page in opened(browser, run, round((210 - 2 * 18) / 25.4 * 96)):
        page.emulate_media(media="print")
        yield page


@pytest.fixture
def without_scripts(browser, run):
    yield from opened(browser, run, 390, java_script_enabled=False)


def test_every_figure_is_there_without_scripts(without_scripts):
    marks = without_scripts.eval_on_selector_all(
        "figure",
        "all => all.map(f => [f.id, [...f.querySelectorAll('.data > *')]"
        ".filter(m => m.getClientRects().length).length])",
    )
    assert len(marks) > 30
    assert [name for name, count in marks if count < 3] == []
    drawn = "".join(
        without_scripts.eval_on_selector_all(".chart", "all => all.map(chart => chart.innerHTML)")
    )
    assert not re.search(r"NaN|undefined|\bnan\b|\bnull\b", drawn)
    assert not re.search(r"\bnan\b|\bNone\b(?! )", without_scripts.inner_text("main"))


def test_nothing_is_cut_off_or_under_11_pixels(page):
    assert page.evaluate(LAYOUT_FAULTS, 11) == []


def test_nothing_is_cut_off_or_under_8_points_on_paper(paper):
    assert paper.evaluate(LAYOUT_FAULTS, 8 * 96 / 72) == []


def test_the_layout_check_finds_faults(paper):
    paper.add_style_tag(content="#table-trees .panel { width: 50% } #table-lift .panel { min-width: 120% }")
    kinds = {fault.rpartition(": ")[0] for fault in paper.evaluate(LAYOUT_FAULTS, 8 * 96 / 72)}
    assert {"table-trees: too small", "table-lift: off the page"} <= kinds


def test_axe_finds_nothing(page):
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()


def test_every_formula_is_typeset(page):
    formulas = page.eval_on_selector_all(
        "math",
        "all => all.map(m => [m instanceof MathMLElement, m.getBoundingClientRect().width, m.textContent])",
    )
    assert len(formulas) > 15
    assert all(typeset and width > 3 and "\\" not in text for typeset, width, text in formulas)


def shown(figure):
    """The marks of each panel that can be seen."""
    return figure.locator(".panel").evaluate_all(
        "all => all.map(p => [...p.querySelectorAll('.data > :not([display=none])')]"
        ".map(m => m.getAttribute('d') + m.getAttribute('transform')))"
    )


def test_a_slider_moves_the_fit_and_its_error_by_keyboard(page):
    figure = page.locator("#stumps-explorer")
    first = shown(figure)
    for slider in figure.locator("input:visible").all():
        before, at = shown(figure), slider.input_value()
        slider.press("End" if at == "0" else "Home")
        assert shown(figure) != before
        assert [len(marks) for marks in shown(figure)] == [len(marks) for marks in before]
        text = json.loads(slider.get_attribute("data-options"))[int(slider.input_value())][1]
        assert slider.get_attribute("aria-valuetext") == text == slider.locator("+ output").inner_text()
        slider.fill(at)
    assert shown(figure) == first


def test_the_opening_picture_moves_by_keyboard_and_touch(page):
    picture = page.locator("#bagging")
    slider, whole = picture.locator("input"), picture.locator(".halves").inner_html()
    slider.press("Home")
    assert picture.locator(".members > :not([display=none])").count() == 1
    assert picture.locator(".halves .bag").get_attribute("d") == picture.locator(".latest").get_attribute("d")
    assert "With 1 tree," in picture.locator(".readout").inner_text()
    slider.tap()
    assert 20 < picture.locator(".members > :not([display=none])").count() < 30
    assert picture.locator(".halves").inner_html() != whole


def test_a_figure_leads_to_its_claim_and_back(page):
    claim = page.locator("#claim-D11")
    claim.evaluate("claim => claim.open = false")
    page.locator("#motor-trees + .bears-on").get_by_role("link", name="D11").click()
    claim.locator(".case").get_by_role("link", name="Figure").click()
    assert page.url.endswith("#motor-trees")


def test_tooltips_work_by_mouse_touch_and_keyboard(page):
    chart, tip = page.locator("#table-importance .chart"), page.locator("#tip")
    marks = chart.locator(".panel:visible [data-tip]")
    names = pl.read_csv(saved(page, "table-importance", "CSV"))["Feature"]
    marks.nth(2).hover(force=True)
    assert names[2].lstrip("'") in tip.inner_text()
    marks.nth(1).tap(force=True)
    assert names[1].lstrip("'") in tip.inner_text()
    chart.press("ArrowLeft")
    assert names[0].lstrip("'") in tip.inner_text()
    box = tip.bounding_box()
    assert 0 < box["x"] < box["x"] + box["width"] < page.viewport_size["width"]
    chart.press("Escape")
    assert tip.inner_text() == ""


def saved(page, name, kind):
    with page.expect_download() as download:
        page.locator(f"#{name}").get_by_role("link", name=kind).click()
    assert download.value.suggested_filename == f"{name}.{kind.lower()}"
    return download.value.path().read_bytes()


@pytest.mark.parametrize("name", ["table-features", "stumps-explorer"])
def test_a_figure_and_its_data_are_saved_as_the_run_wrote_them(page, run, name):
    def written(suffix):
        return (run / layout.FIGURES / f"{name}.{suffix}").read_bytes()

    def drawing(svg):
        return [
            (part.tag, part.text, part.get("d"), part.get("transform"))
            for part in ElementTree.fromstring(svg).iter()
        ]

    assert saved(page, name, "CSV") == written("csv")
    assert drawing(saved(page, name, "SVG")) == drawing(written("svg"))
    png = saved(page, name, "PNG")
    assert png[:24] == written("png")[:24]  # the signature, the width and the height
    assert len(png) > len(written("png")) / 3  # a blank one is far smaller


def test_a_figures_columns_are_named_as_its_axes(run):
    table = pl.read_csv(run / layout.FIGURES / "table-trees.csv")
    svg = (run / layout.FIGURES / "table-trees.svg").read_text(encoding="utf-8")
    assert all(f">{name}<" in svg for name in table.columns[1:3])
    for path in (run / layout.FIGURES).glob("*.csv"):
        assert not {"estimate", "se", "series"} & set(pl.read_csv(path, infer_schema=False).columns)


def test_users_text_shows_as_typed(page):
    assert page.locator("#study-own h2").inner_text() == TITLE
    assert page.locator("img").count() == 0
    assert any(NAME in text for text in page.locator("#study-table svg text").all_text_contents())


def test_levels_with_the_names_of_javascripts_own_are_drawn(page):
    figure = page.locator("#table-features")
    assert set(BUILT_IN) <= {text.strip("\u200b") for text in figure.locator("svg text").all_text_contents()}
    heights = figure.locator(".panel:visible .ticks text").evaluate_all(
        "(all, names) => all.filter(t => names.some(n => t.textContent.includes(n)))"
        ".map(t => t.getAttribute('transform'))",
        BUILT_IN,
    )
    assert len(set(heights)) == len(BUILT_IN)


def test_every_link_leads_somewhere(page):
    assert (
        page.eval_on_selector_all(
            "a", "all => all.map(a => a.hash).filter(h => !document.getElementById(h.slice(1)))"
        )
        == []
    )


def test_the_ledger_has_every_claim_even_with_five_replicates(run):
    claims = pl.read_csv(run / layout.CLAIMS)
    assert claims["id"].unique(maintain_order=True).to_list() == list(STATEMENTS)
    assert (claims.filter(verdict="reproduced", kind="direction")["lower"] > 0).all()
    assert claims.filter(id="D11")["verdict"].to_list() == ["inconclusive"]
    html = (run / layout.REPORT).read_text(encoding="utf-8")
    assert html.count('<li class="case">') == len(claims)
    assert len(html.encode()) < 5e6


def test_each_figure_is_ready_for_a_paper(run):
    names = re.findall(r'<figure id="([^"]+)"', (run / layout.REPORT).read_text(encoding="utf-8"))
    assert sorted(path.stem for path in (run / layout.FIGURES).glob("*.svg")) == sorted(names)
    for name in names:
        for suffix, start in {"svg": b"<svg", "png": b"\x89PNG", "pdf": b"%PDF"}.items():
            assert (run / layout.FIGURES / f"{name}.{suffix}").read_bytes().startswith(start)
        assert len(pl.read_csv(run / layout.FIGURES / f"{name}.csv", infer_schema=False)) > 1


def test_charts_are_valid_vega_lite(run):
    for figure in table_charts.figures("table", storage.load(run / layout.summary("table"))):
        if figure.name.split("-")[1] in ("comparison", "variance", "features", "tree"):
            alt.LayerChart.validate(export.specification(figure, figure.panels[-1], 340))


@pytest.mark.parametrize("separator", ",;\t")
def test_no_text_becomes_a_spreadsheet_formula(run, separator):
    files = [*run.glob("results/*/*.csv"), *run.glob("reports/figures/*.csv")]
    cells = {
        cell
        for path in files
        for row in csv.reader(path.read_text(encoding="utf-8").splitlines(), delimiter=separator)
        for cell in row
    }
    assert {f"'{NAME}", "a;'=1+1", "'＝1"} <= cells or separator != ","
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "＝"))]


def test_a_run_without_a_study_leaves_its_claims_out(folder):
    run_steps({"learners": shipped("learners", **SMALL), "motor": LINE}, report=True)
    assert set(pl.read_csv(layout.CLAIMS)["id"]) == {"D14"}
    assert "D11" not in re.sub(
        r"<script.*?</script>", "", Path(layout.REPORT).read_text(encoding="utf-8"), flags=re.S
    )
