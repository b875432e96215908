"""The report of a small run of all the documents' studies and two of a user's, in a real browser."""

import csv
import json
import re
import shutil
from pathlib import Path

import altair as alt
import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from running import LINE, run_steps, shipped

from bagstudy import storage
from bagstudy.documents.claims.statements import STATEMENTS
from bagstudy.pipeline import layout
from bagstudy.starter import made_up_portfolio

TITLE = "</script><b>{{ x }}"
NAME = "=1+1 \"<img src=x>' \\ $(touch a) ../{b}"
BUILT_IN = ["constructor", "__proto__", "toString"]  # every JavaScript object has these
FORMULAS = ["a;=1+1", "＝1", "b\t@A1"]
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
        "rivals": {"gam": False, "boosting": False, "toString": {"column": "power"}},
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


@pytest.fixture(scope="module", params=[1100, 375], ids=["desk", "phone"])
def page(request, browser, run):
    page = browser.new_page(viewport={"width": request.param, "height": 800})
    complaints, url = [], (run / layout.REPORT).as_uri()
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda sent: sent.url != url and complaints.append(sent.url))
    page.goto(url)
    page.wait_for_selector("body.ready", timeout=120_000)
    yield page
    assert complaints == []


def test_every_chart_draws_its_data(page):
    marks = page.eval_on_selector_all(
        "figure", "all => all.map(f => [f.id, f.querySelectorAll('svg .role-mark > *').length])"
    )
    assert len(marks) > 30
    assert [name for name, count in marks if count < 3] == []
    assert not re.search(
        r"NaN|undefined|\bnan\b", page.inner_text("main") + "".join(page.locator("svg").all_text_contents())
    )
    assert page.locator("svg path[d*=NaN]").count() == 0


def test_nothing_is_wider_than_the_screen(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_every_formula_is_typeset(page):
    formulas = page.eval_on_selector_all(
        "math",
        "all => all.map(m => [m instanceof MathMLElement, m.getBoundingClientRect().width, m.textContent])",
    )
    assert len(formulas) > 15
    assert all(typeset and width > 3 and "\\" not in text for typeset, width, text in formulas)


@pytest.mark.parametrize(("control", "label"), [("trees", "1"), ("resample", "11.1% with replacement")])
def test_the_controls_move_the_fit_and_its_error(page, control, label):
    figure = page.locator("#stumps-explorer")

    def panels():
        return [figure.locator(f"g.concat_{i}_group").first.inner_html() for i in (0, 1)]

    before, slider = panels(), figure.locator(f"input[name={control}]")
    slider.fill("0")
    page.wait_for_timeout(300)
    assert all(old != new for old, new in zip(before, panels(), strict=True))
    assert figure.locator(f"input[name={control}] + output").inner_text() == label


def test_a_point_has_a_tooltip(page):
    page.locator("#overview .mark-symbol.role-mark path").first.hover(force=True)
    assert "Standard error" in page.inner_text("#vg-tooltip-element")


def test_users_text_shows_as_typed(page):
    assert page.locator("#study-own h2").inner_text() == TITLE
    assert page.locator("img").count() == 0
    assert any(NAME in text for text in page.locator("#study-table svg text").all_text_contents())


def test_levels_with_the_names_of_javascripts_own_are_drawn(page):
    figure = page.locator("#table-features")
    assert set(BUILT_IN) <= {text.strip("\u200b") for text in figure.locator("svg text").all_text_contents()}
    heights = figure.locator("svg .role-axis-label text").evaluate_all(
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
    assert html.count('<tr class="case">') == len(claims)
    assert len(html.encode()) < 5e6


def test_each_figure_is_ready_for_a_paper(run):
    names = re.findall(r'<figure id="([^"]+)"', (run / layout.REPORT).read_text(encoding="utf-8"))
    assert sorted(path.stem for path in (run / layout.FIGURES).glob("*.svg")) == sorted(names)
    for name in names:
        for suffix, start in {"svg": b"<svg", "png": b"\x89PNG", "pdf": b"%PDF"}.items():
            assert (run / layout.FIGURES / f"{name}.{suffix}").read_bytes().startswith(start)
        assert len(pl.read_csv(run / layout.FIGURES / f"{name}.csv", infer_schema=False)) > 1


def test_charts_are_valid_vega_lite(run):
    kinds = {
        figure.name.split("-")[1]: figure
        for figure in storage.load(run / layout.figures("table") / ".figures")
    }
    for figure in (
        kinds["comparison"],
        kinds["tree"],
        storage.load(run / layout.figures("motor") / ".figures")[-1],
    ):
        alt.ConcatChart.validate(json.loads(json.dumps(figure.spec)))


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
