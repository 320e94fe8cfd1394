import pytest

from latentsig import InputError, load_recipe


def test_a_file_changes_only_what_it_names(write):
    recipe = load_recipe(write("mine.toml", 'base = "published"\n[units]\nmin_variance = 0.0\n'))
    assert recipe.units.min_variance == 0
    assert recipe.changed({"units.min_variance": 0.001}) == load_recipe("published")


@pytest.mark.parametrize("name", ["default", "published"])
def test_a_saved_recipe_loads_unchanged(name, write):
    recipe = load_recipe(name).changed({"seed": 7, "ranking.genes": "auto"})
    assert load_recipe(write("recipe.toml", recipe.to_toml())) == recipe


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[ranking]\ntress = 5", 'Did you mean "trees"'),
        ("[evaluation]\nfolds = 1", "evaluation.folds is not valid"),
        ("[units\n", "cannot read the recipe"),
        ('[autoencoder]\nloss = "cross_entropy"', "min_max"),
    ],
)
def test_a_bad_setting_is_named(text, message, write):
    with pytest.raises(InputError, match=message):
        load_recipe(write("bad.toml", text))
