"""Each kind of report in a real browser, from data whose names are markup, maths and formulas."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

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
    latentsig.discover(
        half, table, outcome="days", event="died", covariates="type", recipe=quick, out=folder / "survival"
    )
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
    pd.concat([matrix, simulate.cohort(120, 900, 0)[0][300:].set_axis(matrix.columns, axis=1)]).to_csv(
        folder / "all.csv"
    )
    latentsig.differential(folder / "all.csv", table, **two, out=folder / "differential")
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
    page, problems, path = browser.new_page(viewport={"width": 390, "height": 800}), [], reports / kind / "report.html"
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
    page.wait_for_function(
        "() => document.images.length > 0 && [...document.images].every(image => image.naturalWidth > 0)"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.images].every(image => image.getBoundingClientRect().right <= 390)")
    assert str(reports) not in path.read_text() and page.locator(".steps li").count()
    assert len(list((reports / kind / "figures").glob("*.svg"))) == page.locator("figcaption").count()


@pytest.fixture
def page(reports, browser):
    """The report of `differential`, which has 900 genes."""
    opened = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
    opened.goto((reports / "differential" / "report.html").as_uri())
    return opened


@pytest.fixture(scope="module")
def tested(reports):
    return pd.read_csv(reports / "differential" / "differential.tsv", sep="\t")


@pytest.fixture
def expect(browser):
    return pytest.importorskip("playwright.sync_api").expect


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def test_search_and_sorting_reach_every_row(page, tested, expect):
    box = page.locator('[data-name="differential"]')
    genes = box.locator("tbody td:first-child")
    late = list(tested["gene"][[700, 899]])
    for query in (f"{late[0].upper()}, {late[1]}", " ".join(late)):
        box.locator("input").fill("alert")
        expect(genes).to_have_text([MARKUP])
        box.locator("input").fill(query)
        expect(genes).to_have_text(late)
    box.locator("input").fill(f"{late[0]} MSH9")
    expect(box.locator("[role=status]")).to_have_text(
        'Showing 1 of 1 matching rows, out of 900. Nothing matches "msh9".'
    )
    box.locator("input").fill("")
    box.locator("th", has_text="mean").click()
    expect(genes).to_have_text([name.lstrip("'") for name in tested.nsmallest(10, "mean")["gene"]])


def test_a_table_downloads_whole_or_as_matched(page, reports):
    box = page.locator('[data-name="differential"]')
    whole = downloaded(page, box.locator("[data-download]"))
    assert whole.read_bytes() == (reports / "differential" / "differential.tsv").read_bytes()
    box.locator("input").fill(FORMULA)
    assert list(pd.read_csv(downloaded(page, box.locator("[data-download]")), sep="\t")["gene"]) == [f"'{FORMULA}"]


def test_printing_keeps_the_rows_shown(page, expect):
    box = page.locator('[data-name="differential"]')
    box.locator("[data-more]").click()
    page.emulate_media(media="print")
    expect(box.locator("tbody tr:visible")).to_have_count(110)
    expect(page.locator("button:visible")).to_have_count(0)


def test_a_point_is_found_by_name_and_named_under_the_pointer(page, tested, expect):
    volcano = page.locator('[data-name="volcano"]')
    ends = tested["gene"][[tested["log2fc"].idxmin(), tested["log2fc"].idxmax(), 899]].str.lstrip("'")
    places = []
    for gene in ends:
        volcano.locator("input").fill(gene)
        expect(volcano.locator(".mark")).to_have_text([gene])
        places.append(volcano.locator(".mark").bounding_box())
    lowest, highest, flattest = places
    assert lowest["x"] < flattest["x"] < highest["x"] and flattest["y"] > max(lowest["y"], highest["y"]) + 100
    volcano.locator("input").fill("nothing")
    expect(volcano.locator("[role=status]")).to_have_text("No point has that name.")
    page.mouse.move(highest["x"] + 6, highest["y"] + 6)
    expect(volcano.locator(".mark")).to_have_text([ends.iloc[1]])


def test_any_genes_expression_is_drawn_a_point_a_patient(page, reports, expect):
    box = page.locator(".expression")
    box.locator("input").fill("gene00850")
    expect(box.locator("img")).to_have_attribute("alt", "gene00850 by status")
    drawn = ElementTree.parse(downloaded(page, box.locator('[data-save="svg"]')))
    heights = [float(point.get("cy")) for point in drawn.findall(".//{*}circle")]
    values = pd.read_csv(reports / "all.csv", index_col=0).loc["gene00850"]
    assert np.corrcoef(sorted(heights), -np.sort(values)[::-1])[0, 1] > 0.999 and MATHS in drawn.getroot().itertext()
    page.locator('[data-name="differential"] td', has_text=MARKUP).click()
    expect(box.locator("img")).to_have_attribute("alt", f"{MARKUP} by status")


def test_figures_are_saved_and_methods_copied(page, reports, expect):
    volcano = page.locator('[data-name="volcano"]')
    svg = downloaded(page, volcano.locator('[data-save="svg"]')).read_bytes()
    assert (
        svg == (reports / "differential" / "figures" / "volcano.svg").read_bytes() and b"Size and significance" in svg
    )
    with downloaded(page, volcano.locator('[data-save="png"]')).open("rb") as file:
        picture = imread(file)
    assert picture.shape[1] > 2000 and picture.std() > 0.01
    page.locator("#copy").click()
    expect(page.locator("#methods [role=status]")).to_have_text("Copied.")
    assert "moderated t-test" in page.evaluate("navigator.clipboard.readText()")


def test_a_term_is_explained_once_where_it_first_stands(reports):
    html = (reports / "discover" / "report.html").read_text()
    assert html.count("<dt>AUROC:</dt>") == 1 and html.index("<dt>AUROC:</dt>") < html.index("</header>")


@pytest.mark.parametrize("kind", KINDS)
def test_names_stay_text_in_tables_and_figures(kind, reports):
    for path in (reports / kind).glob("*.tsv"):
        assert not any(cell.startswith("=") for line in path.read_text().splitlines() for cell in line.split("\t"))
    for path in (reports / kind / "figures").glob("*.svg"):
        assert ElementTree.parse(path).find(".//{*}script") is None


def test_a_name_that_looks_like_maths_is_drawn_as_written(reports):
    assert MATHS in ElementTree.parse(reports / "discover" / "figures" / "importance.svg").getroot().itertext()
