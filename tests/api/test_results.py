import json

import anndata
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import latentsig
from latentsig import DenoisingAutoencoder, ForestClassifier, ForestRegressor, SignatureSelector, VariationalAutoencoder


def test_the_folder_has_the_documented_files(discovered, tmp_path):
    discovered.save(tmp_path / "out")
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert summary["verdict"] == "signature" and len(summary["inputs"][0]["sha256"]) == 64
    assert summary["settings"]["ranking"]["genes"] == 10 and summary["notes"] and "jax" in summary["versions"]
    columns = {
        name: list(pd.read_csv(tmp_path / "out" / f"{name}.tsv", sep="\t"))[:5] for name in ("signature", "predictions")
    }
    assert columns == {
        "signature": ["gene", "symbol", "importance", "direction", "stability"],
        "predictions": ["sample", "repeat", "fold", "observed", "score"],
    }


def test_a_result_shows_itself_and_draws_its_figures(discovered):
    assert discovered.page.headline in discovered._repr_html_()
    assert discovered.plot("roc").axes[0].get_ylabel() == "Sensitivity"
    with pytest.raises(latentsig.InputError, match='Did you mean "roc"'):
        discovered.plot("rock")


def test_anndata_goes_in_and_results_go_back(cohort):
    data = anndata.AnnData(cohort[0].T.iloc[::-1], obs=cohort[1].set_index("sample").iloc[::-1])
    found = latentsig.embed(data, traits="status")
    found.to_anndata(data, "dae")
    assert data.obsm["dae"].loc["S00007"].tolist() == found.units.loc["S00007"].tolist()
    assert data.varm["dae"].shape == (300, data.obsm["dae"].shape[1])
    latentsig.differential(data, outcome="status").to_anndata(data)
    assert data.varm["latentsig"]["q"].idxmin() < "gene00010"


SMALL = latentsig.load_recipe().changed(
    {"ranking.trees": 20, "prediction.trees": 5, "autoencoder.units": 2, "autoencoder.samples_per_unit": 0}
)


@pytest.mark.parametrize(
    "estimator",
    [
        ForestClassifier(30),
        ForestRegressor(30),
        SignatureSelector(2, recipe=SMALL),
        DenoisingAutoencoder(2, epochs=60),
        VariationalAutoencoder(epochs=2),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_estimators_pass_scikit_learns_checks(estimator):
    outcomes = [result["status"] for result in check_estimator(estimator, on_skip=None)]
    assert outcomes.count("passed") > 30


def test_estimators_work_in_pipelines_and_searches(cohort, quick):
    x, y = cohort[0].T, cohort[1]["status"]
    selecting = make_pipeline(SignatureSelector(recipe=quick, random_state=0), ForestClassifier(50, random_state=0))
    search = GridSearchCV(selecting, {"signatureselector__n_genes": [3, 8]}, cv=4).fit(x, y)
    assert search.best_score_ > 0.75 and set(search.best_estimator_[0].get_feature_names_out()) <= set(x.columns[:10])
    assert make_pipeline(DenoisingAutoencoder(random_state=0), LogisticRegression()).fit(x, y).score(x, y) > 0.7
