"""Each option is declared once, and all else follows from that."""

import inspect
import subprocess
import sys
from collections import defaultdict

import pytest

import latentsig
from latentsig.api.arguments import Arguments
from latentsig.api.commands import NAMES
from latentsig.api.declaration import Excludes, Needs, Overrides
from latentsig.api.decorators import declaration_of
from latentsig.api.docstrings import Docstring


@pytest.mark.parametrize("name", NAMES)
def test_the_docstring_describes_every_parameter_and_no_other(name):
    function = getattr(latentsig, name)
    keywords = list(inspect.signature(function).parameters)
    docstring = Docstring.parse(function.__doc__)
    assert list(docstring.sections) == ["Parameters", "Returns", "Examples"]
    assert list(docstring.parameters) == keywords
    assert set(declaration_of(name).docstring.parameters) <= set(keywords)


@pytest.mark.parametrize("name", NAMES)
def test_marks_name_real_settings_and_options(name):
    parameters = declaration_of(name).parameters
    names = {parameter.name for parameter in parameters}
    for parameter in parameters:
        assert {mark.other for mark in parameter.marked(Needs) + parameter.marked(Excludes)} <= names
        for override in parameter.marked(Overrides):
            settings = latentsig.load_recipe().to_dict()
            for key in override.setting.split("."):
                settings = settings[key]


def test_an_option_has_one_default_in_all_commands():
    defaults = defaultdict(set)
    for name in NAMES:
        for parameter in declaration_of(name).parameters:
            if not parameter.required:
                defaults[parameter.name].add(parameter.default)
    assert not {name for name, values in defaults.items() if len(values) > 1}


@pytest.mark.parametrize(
    ("name", "passed", "settings"),
    [
        ("discover", {"genes": "7", "seed": 0}, {"ranking.genes": 7, "seed": 0}),
        ("embed", {"latent": 4}, {"autoencoder.units": 4, "autoencoder.samples_per_unit": 0}),
        ("embed", {"latent": 4, "model": "vae"}, {"vae.latent": 4}),
        ("network", {"channels": "a,b"}, {"network.channels": ["a", "b"]}),
    ],
)
def test_options_override_the_settings_that_they_declare(name, passed, settings):
    assert Arguments(declaration_of(name), passed).settings() == settings


def test_an_unknown_keyword_names_the_function():
    with pytest.raises(TypeError, match=r"inspect\(\) got an unexpected keyword argument 'run'"):
        latentsig.inspect("x", run=None)


def test_a_blas_that_the_analysis_imports_is_held_to_one_thread():
    script = """
from threadpoolctl import threadpool_info
from latentsig.api.arguments import Arguments
from latentsig.api.decorators import declaration_of
from latentsig.api.run import started
with started(Arguments(declaration_of("inspect"), {"expr": "x"})):
    import scipy.linalg
    assert all(pool["num_threads"] == 1 for pool in threadpool_info() if pool["user_api"] == "blas")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
