"""Each kind of report in a real browser, from data whose names are markup, maths and formulas."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate

MARKUP, MATHS, FORMULA = "<script>alert(1)</script>", "$\\bad{x}$", "=1+2"
KINDS = [
    "discover",
    "survival",
    "classes",
    "predict",
    "trend",
    "embed",
    "projection",
    "cohorts",
    "associate",
    "differential",
    "enrich",
    "network",
    "inspect",
]


@pytest.fixture(scope="module")
def reports(quick, tmp_path_factory):
    folder, (matrix, table) = tmp_path_factory.mktemp("reports"), simulate.cohort(120)
    matrix = matrix.set_axis([MARKUP, MATHS, FORMULA, *matrix.index[3:]]).rename(
        columns={"S00000": MARKUP, "S00001": FORMULA}
    )
    table = table.replace(
        {"S00000": MARKUP, "S00001": FORMULA, "case": MATHS, "alpha": MARKUP, "beta": FORMULA, "III": MATHS}
    )
    genes, half = list(matrix.index), matrix.iloc[:, :60]
    sets = {MARKUP: genes[:16], MATHS: genes[100:130], FORMULA: genes[200:240]}
    edges = pd.DataFrame(np.random.default_rng(0).choice(genes, (900, 2)), columns=["gene1", "gene2"])
    two, units = {"outcome": "status", "levels": ["control", MATHS]}, matrix.head(5).T
    latentsig.discover(
        half, table, **two, recipe=quick, sets=sets, edges=edges, traits="score,type", out=folder / "discover"
    )
    latentsig.discover(half, table, outcome="days", event="died", recipe=quick, out=folder / "survival")
    latentsig.discover(half, table, outcome="type", recipe=quick, out=folder / "classes")
    latentsig.predict(folder / "discover", matrix, table, **two, random_panels=10, out=folder / "predict", quiet=True)
    latentsig.trend(
        matrix,
        table,
        stage="stage",
        levels=["normal", "I", "II", MATHS],
        recipe="published",
        sets=sets,
        out=folder / "trend",
    )
    latentsig.embed(half, table, traits="type,age", sets=sets, out=folder / "embed")
    latentsig.predict(folder / "embed", matrix, out=folder / "projection")
    thirds = {name: (matrix.iloc[:, k::3], table) for k, name in enumerate((MARKUP, MATHS, FORMULA))}
    latentsig.discover(cohorts=thirds, **two, recipe=quick, forest=MARKUP, out=folder / "cohorts")
    latentsig.associate(units, table, traits="type,score", out=folder / "associate")
    latentsig.differential(matrix, table, **two, out=folder / "differential")
    latentsig.enrich(pd.Series(np.linspace(2, -2, 300), genes), sets=sets, out=folder / "enrich")
    latentsig.network(genes[:20], edges=edges, compare=genes[50:70], out=folder / "network")
    latentsig.inspect(matrix, table, out=folder / "inspect")
    return folder


@pytest.fixture(scope="module")
def browser():
    playwright, program = pytest.importorskip("playwright.sync_api"), shutil.which("chromium")
    if not program:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_opens_cleanly_offline_and_fits_a_phone(kind, reports, browser):
    page, problems, path = browser.new_page(viewport={"width": 380, "height": 800}), [], reports / kind / "report.html"
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
    page.on(
        "request",
        lambda request: request.url.startswith("data:") or request.url == path.as_uri() or problems.append(request.url),
    )
    page.goto(path.as_uri())
    assert not problems and path.stat().st_size < 5e6
    assert page.locator("script").count() == 1
    assert page.evaluate("document.images.length > 0 && [...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert len(list((reports / kind / "figures").glob("*.svg"))) == page.locator("figcaption").count()


def test_a_table_sorts_filters_and_downloads(reports, browser):
    page = browser.new_page()
    page.goto((reports / "differential" / "report.html").as_uri())
    box = page.locator('[data-name="differential"]')
    box.locator("th", has_text="log2fc").click()
    changes = [float(text) for text in box.locator("tbody td:nth-child(3)").all_text_contents()]
    assert changes == sorted(changes) and len(changes) == 300
    box.locator("input").fill("alert")
    assert box.locator("tbody tr:visible td:first-child").all_text_contents() == [MARKUP]
    box.locator("input").fill(FORMULA)
    with page.expect_download() as download:
        box.locator("button").click()
    assert list(pd.read_csv(download.value.path(), sep="\t")["gene"]) == [f"'{FORMULA}"]


@pytest.mark.parametrize("kind", KINDS)
def test_names_stay_text_in_tables_and_figures(kind, reports):
    for path in (reports / kind).glob("*.tsv"):
        assert not any(cell.startswith("=") for line in path.read_text().splitlines() for cell in line.split("\t"))
    for path in (reports / kind / "figures").glob("*.svg"):
        assert ElementTree.parse(path).find(".//{*}script") is None


def test_a_name_that_looks_like_maths_is_drawn_as_written(reports):
    assert MATHS in ElementTree.parse(reports / "discover" / "figures" / "importance.svg").getroot().itertext()
