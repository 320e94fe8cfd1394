import gc
import signal
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import latentsig
from benchmarks import simulate
from benchmarks.cohorts import DATA
from latentsig.core.journal import Journal

settings.register_profile(
    "quick", derandomize=True, max_examples=120, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# As the command line does. The collector would otherwise scan the libraries' objects again and again.
gc.set_threshold(200_000)

# A shell starts background jobs with Ctrl-C ignored, and the tests of interrupts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

QUICK = {
    "evaluation.repeats": 2,
    "evaluation.permutations": 19,
    "evaluation.random_panels": 30,
    "ranking.genes": 10,
    "ranking.trees": 150,
    "ranking.sizes": [2, 10, 30],
    "prediction.trees": 60,
    "enrichment.permutations": 500,
}


def pytest_collection_modifyitems(items):
    """The longest file goes first, so that no worker is left alone with it at the end."""
    items.sort(key=lambda item: item.path.name != "test_real_data.py")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not DATA.exists():
        pytest.skip("the real cohorts are not at hand")


@pytest.fixture(scope="session")
def quick():
    return latentsig.load_recipe().changed(QUICK)


@pytest.fixture(scope="session")
def cohort():
    """A matrix and its sample table. Tests must not change them."""
    return simulate.cohort()


@pytest.fixture(scope="session")
def discovered(cohort, quick):
    return latentsig.discover(*cohort, outcome="status", levels="control,case", recipe=quick, traits="score,stage")


@pytest.fixture(scope="session")
def family():
    """Four cohorts by name, each a matrix and its sample table. Tests must not change them."""
    return simulate.family()


@pytest.fixture(scope="session")
def pooled(family, quick):
    return latentsig.discover(cohorts=family, outcome="status", levels="control,case", recipe=quick)


@pytest.fixture(scope="session")
def files(cohort, quick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    cohort[0].to_csv(folder / "expr.tsv", sep="\t")
    cohort[1].to_csv(folder / "samples.csv", index=False)
    (folder / "quick.toml").write_bytes(quick.to_toml())
    return folder


@pytest.fixture
def journal():
    return Journal()


@pytest.fixture
def write(tmp_path):
    def save(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    return save


@pytest.fixture(scope="session")
def reference():
    """Tables made by reference/make.R."""
    return lambda name: pd.read_csv(Path(__file__).parent / "reference" / f"{name}.tsv", sep="\t")
