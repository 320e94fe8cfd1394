"""Tables of cohorts, the genes, levels and patients that cohorts share, and the commands besides `discover`."""

import anndata
import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.genes.bundled import gencode_genes

TWO = {"outcome": "status", "levels": "control,case"}


def meta_of(cohorts, **options):
    return latentsig.differential(cohorts=cohorts, **TWO | options).meta


@pytest.fixture(scope="module")
def clean(family):
    return meta_of(family)


@pytest.fixture
def folder(family, tmp_path):
    for name, (matrix, table) in family.items():
        (tmp_path / name).mkdir()
        matrix.to_csv(tmp_path / name / "x.tsv", sep="\t")
        table.to_csv(tmp_path / name / "s.csv", index=False)
    return tmp_path


def rows(family, separator="\t", slash="/"):
    return "".join(f"{name}{separator}{name}{slash}x.tsv{separator}{name}{slash}s.csv\n" for name in family)


@pytest.mark.parametrize(
    ("header", "separator", "slash"),
    [("name\texpression\tsamples\n", "\t", "/"), ("My cohorts\n\nCohort;Expression;Samples\n", ";", "\\")],
)
def test_a_table_as_people_save_it(header, separator, slash, family, clean, folder):
    (folder / "c.txt").write_text(header + rows(family, separator, slash))
    pd.testing.assert_frame_equal(meta_of(folder / "c.txt"), clean)


def test_cohorts_in_python(family, clean):
    (first, second, *_) = family.values()
    given = family | {
        "lab00": anndata.AnnData(first[0].T, obs=first[1].set_index("sample")),
        "lab01": {"expression": second[0], "samples": second[1], "scale": "linear"},
    }
    found = latentsig.differential(cohorts=given, **TWO)
    pd.testing.assert_frame_equal(found.meta, clean)
    assert len({entry["sha256"] for entry in found.summary["inputs"]}) == 4


def with_status(family, name, words, column="status", **own):
    matrix, table = family[name]
    table = table.assign(status=table["status"].map(dict(zip(("control", "case"), words, strict=True))))
    return {name: {"expression": matrix, "samples": table.rename(columns={"status": column}), **own}}


def test_levels_are_matched_by_spelling_or_by_a_cohorts_own_list(family, clean):
    respelt = family | with_status(family, "lab00", (" CONTROL", "Case"))
    respelt |= with_status(family, "lab01", ("well", "ill"), "health", outcome="health", levels="well,ill")
    respelt |= with_status(family, "lab02", ("control", "case"), levels="case,control")
    pd.testing.assert_frame_equal(meta_of(respelt), clean)


def test_punctuation_between_words_makes_no_other_level(family, clean):
    spellings = ("non_responder", "Non-responder", "nonresponder", "non responder")
    respelt = {}
    for name, spelling in zip(family, spellings, strict=True):
        respelt |= with_status(family, name, (spelling, "responder"))
    pd.testing.assert_frame_equal(meta_of(respelt, levels=None), clean)


@pytest.mark.parametrize("levels", [None, "control,case"])
def test_levels_that_cannot_be_matched_are_refused(levels, family):
    with pytest.raises(InputError, match=r'Cohort "lab02".*levels column'):
        latentsig.discover(
            cohorts=family | with_status(family, "lab02", ("well", "ill")), outcome="status", levels=levels
        )


def test_own_levels_are_never_paired_with_an_alphabetical_order(family):
    given = with_status(family, "lab00", ("well", "ill")) | with_status(family, "lab01", ("x", "y"), levels="x,y")
    with pytest.raises(InputError, match="nothing says which of ill, well each stands for"):
        meta_of(given, levels=None)


def test_genes_are_matched_between_ensembl_ids_symbols_and_probes(family, clean):
    known = gencode_genes().query("biotype == 'protein_coding'").drop_duplicates("symbol", keep=False)
    known = known[known["symbol"].str.fullmatch(r"(ZNF|SLC)\w+")].head(300)
    probes = [f"p{number}_at" for number in range(300)]
    ids = {"lab00": known.index + ".7", "lab01": known["symbol"].str.lower(), "lab02": known["symbol"], "lab03": probes}
    given = {name: {"expression": x.set_axis(list(ids[name])), "samples": table} for name, (x, table) in family.items()}
    given["lab03"]["annotation"] = pd.DataFrame({"ID": probes, "Gene Symbol": list(known["symbol"])})
    found = meta_of(given)
    assert (found["cohorts"] == 4).all() and found["effect"].to_numpy() == pytest.approx(clean["effect"], abs=1e-3)
    assert set(found["gene"][:10]) == set(known["symbol"][:10])


@pytest.mark.parametrize("command", [latentsig.discover, latentsig.differential])
def test_a_refusal_names_the_cohort(command, family, folder):
    matrix, table = family["lab02"]
    broken = {
        "no such file": (folder / "lost.tsv", table),
        r'"status" has control: 0, case: 40': (matrix, table.assign(status="case")),
        "shares 0 of its 300 genes": (matrix.rename(index=lambda gene: f"p{gene}_at"), table),
        'no column "status"': (matrix, table.drop(columns="status")),
    }
    for message, data in broken.items():
        with pytest.raises(InputError, match=f'Cohort "lab02".*{message}'):
            command(cohorts=family | {"lab02": data}, **TWO)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\texpression\na\tlab00/x.tsv\n", "lists 1 cohort"),
        ("name\texpression\na\tlab00/x.tsv\na\tlab01/x.tsv\n", "more than one cohort is called a"),
        ("name\texpression\tsampels\na\tx\ty\nb\tx\ty\n", 'Did you mean "samples"'),
        ("gene\tS1\nA\t1\n", "has the columns name, expression and samples"),
    ],
)
def test_a_bad_table_is_refused(text, message, folder):
    (folder / "c.tsv").write_text(text)
    with pytest.raises(InputError, match=message):
        meta_of(folder / "c.tsv")


def test_one_cohort_or_the_table(family):
    for arguments, options in [((), {}), (family["lab00"][:1], {"cohorts": family})]:
        with pytest.raises(InputError, match="--cohorts"):
            latentsig.differential(*arguments, **TWO, **options)


def with_guests(family, count, noise, rename):
    """The first patients of lab00, measured again as part of a smaller lab02."""
    random = np.random.default_rng(0)
    matrix, table = family["lab00"]
    host, host_table = family["lab02"]
    guests = matrix.iloc[:, :count].sub(matrix.mean(axis=1) - host.mean(axis=1), axis=0)
    guests = (guests + random.normal(0, noise, guests.shape)).rename(columns=rename)
    own = host_table["sample"][count + 1 :]
    guest_table = table.head(count).assign(sample=list(guests))
    return family | {
        "lab02": (pd.concat([guests, host[own]], axis=1), pd.concat([guest_table, host_table.loc[own.index]]))
    }


@pytest.mark.parametrize(("count", "noise"), [(1, 0.3), (8, 1.0)])
def test_patients_in_two_cohorts_are_found_by_their_profiles(count, noise, family):
    found = latentsig.differential(cohorts=with_guests(family, count, noise, "guest {}".format), **TWO)
    shared = found.tables["shared_patients"]
    assert list("guest " + shared["sample"]) == list(shared["other_sample"]) and len(shared) == count
    assert sum(found.outcome.counts.values()) == 159 - count


def test_a_shared_patient_never_straddles_a_split(family, quick):
    found = latentsig.discover(
        cohorts=with_guests(family, 3, 0.3, "guest {}".format), **TWO, recipe=quick, permutations=0
    )
    assert not found.predictions["sample"].str.startswith("guest").any() and list(found.by_cohort["samples"]) == [
        40,
        40,
        36,
        40,
    ]


@pytest.mark.parametrize(("starts", "prefix", "shared"), [((1, 1), "P", 0), ((1, 36), "P", 5), ((1, 1), "GSM", 40)])
def test_ids_decide_only_where_they_are_not_each_studys_own_count(starts, prefix, shared, family):
    given = dict(family)
    for name, start in zip(("lab00", "lab01"), starts, strict=True):
        matrix, table = family[name]
        given[name] = matrix, table.assign(patient=[f"{prefix}{start + i}" for i in range(len(table))])
    assert len(latentsig.inspect(cohorts=given).shared_patients) == shared


def test_a_cohort_that_is_a_copy_is_left_out(family, clean):
    found = latentsig.differential(cohorts=family | {"lab09": family["lab00"]}, **TWO)
    pd.testing.assert_frame_equal(found.meta, clean)
    assert any("Too little is left of lab09" in text for text in found.cautions)


def test_a_covariate_is_adjusted_for_within_each_cohort(family, clean):
    # The status derives from the score, which is all that the genes follow.
    assert clean["q"].min() < 1e-6 and meta_of(family, covariates="score")["q"].min() > 0.05


def test_predict_in_many_cohorts_equals_predict_in_each(pooled, family):
    outside = dict(list(simulate.family(cohorts=7).items())[4:])
    options = {"outcome": "status", "random_panels": 0}
    found = latentsig.predict(pooled.model, cohorts=outside | {"lab00": family["lab00"]}, **options)
    assert list(found.by_cohort["cohort"]) == list(outside) and len(found.scores) == 160
    for row in found.by_cohort.itertuples():
        alone = latentsig.predict(pooled.model, *outside[row.cohort], **options)
        result = alone.validation.performance
        assert (row.value, row.low, row.high) == (result.value, result.low, result.high)
        assert list(found.scores.query("cohort == @row.cohort")["score"]) == list(alone.scores["score"])
    assert found.validation.holds and any(text.startswith("lab00: No performance") for text in found.cautions)


def test_a_published_signature_in_many_cohorts(family, tmp_path):
    weights = pd.DataFrame({"gene": ["gene00000", "gene00001"], "weight": [1, -1]})
    found = latentsig.predict(
        weights, cohorts=family, outcome="days", event="died", random_panels=0, out=tmp_path / "out"
    )
    assert found.by_cohort["value"].min() > 0.65 and found.summary["performance"]["hazard"]["low"] > 1.5
    assert len(latentsig.predict(weights, cohorts=family).scores) == 160


def test_inspect_shows_what_cohorts_share(family, tmp_path):
    matrix, table = family["lab01"]
    found = latentsig.inspect(cohorts=family | {"lab01": (matrix.iloc[50:], table)}, out=tmp_path / "out")
    assert list(found.cohorts["scale"]) == ["log", "linear"] * 2 and found.genes_in_all == 250
    assert found.shared_genes.loc["lab00"].tolist() == [300, 250, 300, 300]
    assert set(found.columns.query("column == 'status'")["values"]) == {"control (20), case (20)"}
    assert "--outcome status --levels control,case" in found.commands[0]
