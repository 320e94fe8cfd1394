"""Public files and other tools' results, which are not part of the project."""

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks.cohorts import DATA, STAGED, TUNED_ON, Task
from latentsig.io.cohorts import read_cohort
from latentsig.io.knowledge.annotation import read_annotation
from latentsig.io.knowledge.gene_sets import read_collections
from latentsig.io.knowledge.links import read_edges
from latentsig.io.samples.sheets import read_sheet
from latentsig.preprocess.tmm import tmm_factors

pytestmark = pytest.mark.shared
FORMATS = DATA / "formats"
REFERENCE = DATA / "reference"
SECOND = Task("nafld_gse130970", "fibrosis").files


def expected(name):
    return pd.read_csv(REFERENCE / name, sep="\t", index_col=0)


@pytest.mark.parametrize(
    ("name", "shape", "scale", "gene", "sample", "value"),
    [
        (
            "01521666-f595-4074-aea1-f7ab78db062b.htseq.counts.gz",
            (1, 60483),
            "counts",
            "ENSG00000000003.13",
            "01521666-f595-4074-aea1-f7ab78db062b",
            4782,
        ),
        ("GSM3998167_017_S1.counts.txt.gz", (1, 64253), "counts", "ENSG00000000419", "GSM3998167_017_S1", 605),
        ("ERR188021.genes.results", (1, 1999), "counts", "A1BG-AS1", "ERR188021", 95.32),
        ("salmon_quant.sf", (1, 2999), "counts", "NM_130786", "salmon", 86.3843),
        ("gdc.rna_seq.augmented_star_gene_counts.tsv", (1, 96), "counts", "ENSG00000005381.8", "gdc", 153),
        ("featureCounts.txt", (6, 498), "counts", "U2", "HBR_1", 0),
        ("GDS507.soft.gz", (17, 1500), "linear", "223787_s_at", "GSM11815", 461.3),
        ("GSE781_family.soft.gz", (17, 100), "linear", "AFFX-BioB-5_at", "GSM11814", 483.2),
        ("GSE14520-GPL571_series_matrix.txt.gz", (43, 1500), "log", "1007_s_at", "GSM362947", None),
        ("GSE42872_series_matrix.txt", (6, 2774), "log", "7892512", "GSM1052615", None),
        ("Leukemia_hgu95av2.gct", (48, 600), "linear", "AFFX-MurIL2_at", "ALL_2", -231),
        ("lincs_p100_v1.3.gct", (96, 96), "log", "10011_DYRK_Y321_IYQY[+80]IQSR", "PM7-27493-002A02-3", 1.03456789),
        ("R_write_table_ALL.txt", (128, 200), "log", "1000_at", "01005", 7.5973),
        (
            "TANRIC_TCGA-LUAD-rnaexpr.tsv",
            (546, 30),
            "linear",
            "ENSG00000005206.12",
            "LUAD-Normal-TCGA-38-4626",
            0.14030132,
        ),
        ("cbioportal_brca_data_expression_median.txt", (526, 6), "log", "RPS11", "TCGA-A1-A0SE-01", 0.716),
    ],
)
def test_public_matrices(name, shape, scale, gene, sample, value, journal):
    cohort = read_cohort(FORMATS / name, None, journal)
    assert (cohort.values.shape, cohort.scale) == (shape, scale)
    value = pd.read_csv(FORMATS / name, sep="\t", comment="!", index_col=0).iat[0, 0] if value is None else value
    assert pd.DataFrame(cohort.values, cohort.samples, cohort.genes).loc[sample, gene] == pytest.approx(value)


@pytest.mark.parametrize(
    ("name", "rows", "column", "first"),
    [
        ("GSE135251_series_matrix.txt.gz", 216, "nas score", "4"),
        ("Leukemia.cls", 48, "class", "ALL"),
        ("TCGA-BRCA.GDC_phenotype.tsv.gz", 1283, "age_at_initial_pathologic_diagnosis", "65"),
        ("cbioportal_brca_data_clinical_patients.txt", 841, "DFS_STATUS", "1:Recurred/Progressed"),
        ("cbioportal_brca_data_clinical_samples.txt", 845, "SUBTYPE", "basal-like"),
        ("cbioportal_cptac_data_clinical_patient.txt", 122, "PATIENT_ID", "CPT000814"),
        ("nationwidechildrens.org_clinical_patient_luad.txt", 100, "bcr_patient_barcode", "TCGA-05-4244"),
    ],
)
def test_public_sample_tables(name, rows, column, first, journal):
    table = read_sheet(FORMATS / name, journal).table
    assert (len(table), table[column].iat[0]) == (rows, first)


def test_public_annotation(journal):
    for name, rows, gene, symbol in (
        ("GPL97.annot.gz", 1500, "200000_s_at", "PRPF8"),
        ("gencode_human.gtf.gz", 119, "ENSG00000223972", "DDX11L1"),
        ("ensembl_grch37.head.gtf.gz", 69, "ENSG00000223972", "DDX11L1"),
    ):
        table = read_annotation(FORMATS / name, journal).table
        assert (len(table), table["symbol"][gene]) == (rows, symbol)
    sets = read_collections(FORMATS / "enrichr_GO_BP_2021.gmt", journal)[0].sets
    assert (len(sets), sets["2-oxoglutarate metabolic process (GO:0006103)"][0]) == (300, "IDH1")
    everything = latentsig.load_recipe().changed({"network.min_score": 0}).network
    edges = read_edges(FORMATS / "string_export.tsv", everything, journal)
    assert (len(edges), list(edges.iloc[0])) == (380, ["ACTR2", "ARPC5"])
    with pytest.raises(latentsig.InputError, match="side by side"):
        read_sheet(FORMATS / "breast_survival_sample_sheet.xlsx", journal)


def test_the_authors_hidden_layer_gives_the_papers_five_units():
    found = latentsig.associate(REFERENCE / "dasthma_hidden_units.tsv", REFERENCE / "dasthma_samples.tsv", traits="tea")
    assert found.units.shape[1] == 23
    assert (set(found.beyond("tea", -1)), set(found.beyond("tea", 1))) == ({"H26", "H27"}, {"H36", "H38", "H45"})


def test_limma_edger_and_voom():
    task = TUNED_ON["leukaemia"]
    t = latentsig.differential(*task.files, **task.options).differential.set_index("gene")["t"]
    assert (t - expected("limma_all_bcrabl.tsv.gz")["t"]).abs().max(skipna=False) < 1e-5
    voom = expected("voom_nafld_advanced.tsv.gz")
    tmm = expected("tmm_nafld.tsv")
    counts, samples = TUNED_ON["fibrosis"].files
    counts = pd.read_csv(counts, sep="\t", index_col=0).loc[voom.index, tmm.index]
    np.testing.assert_allclose(tmm_factors(counts.T.to_numpy(np.float32)), tmm["tmm"], atol=1e-4)
    t = latentsig.differential(
        counts, samples, outcome="fibrosis", levels="F0|F1,F3|F4", quiet=True
    ).differential.set_index("gene")["t"]
    assert (t - voom["t"]).abs().max(skipna=False) < 0.02


def test_fgsea():
    theirs = expected("fgsea_nafld_reactome.tsv")
    ours = latentsig.enrich(
        REFERENCE / "nafld_advanced.rnk", sets=DATA / "annotation" / "reactome.gmt.gz"
    ).enrichment.set_index("set")
    assert (ours["es"] - theirs["ES"]).abs().max(skipna=False) < 1e-9
    assert np.log10(ours["p"] / theirs["pval"]).std() < 0.2


def test_leukaemia_has_a_signature_led_by_abl1():
    task = TUNED_ON["leukaemia"]
    found = latentsig.discover(
        *task.files, **task.options, annotation=task.files[0].with_name("genes.tsv"), permutations=19, random_panels=100
    )
    assert (
        found.verdict == "signature"
        and found.performance.value >= 0.92
        and "ABL1" in list(found.signature["symbol"][:5])
    )


def test_the_published_filter_on_lung():
    task = STAGED["lung"]
    assert latentsig.trend(*task.files, stage=task.column, levels=task.levels).published_counts == {
        "up": 190,
        "down": 512,
    }


def test_the_livers_progressive_genes_replicate():
    task = STAGED["liver"]
    second = {"validate": SECOND[0], "validate_samples": SECOND[1], "validate_stage": "fibrosis"}
    found = latentsig.trend(*task.files, stage=task.column, levels=task.levels, **second)
    assert found.replication["replicated"].sum() >= 700


def test_fibrosis_models_carry_over_to_a_second_cohort():
    task = TUNED_ON["fibrosis"]
    recipe = latentsig.load_recipe().changed({"evaluation.random_panels": 0})
    second = {"validate": SECOND[0], "validate_samples": SECOND[1]}
    staged = latentsig.trend(*task.files, stage="fibrosis", levels="F0,F1,F2,F3,F4", **second, recipe=recipe)
    assert staged.counts["progressive"] >= 300 and staged.external.validation.performance.value >= 0.45
    model = latentsig.discover(*task.files, **task.options, repeats=1, permutations=0, random_panels=0).model
    with pytest.raises(latentsig.InputError, match="--adapt"):
        latentsig.predict(model, SECOND[0], score="model")
    assert (
        latentsig.predict(
            model, *SECOND, **task.options, adapt=True, random_panels=0, quiet=True
        ).validation.performance.value
        >= 0.85
    )


def test_the_livers_programs_include_fibrosis_and_sex_apart():
    found = latentsig.embed(*TUNED_ON["fibrosis"].files, traits="fibrosis")
    matrix = found.programs.trusted.query("name.str.contains('xtracellular matrix') and top_genes.str.contains('COL')")
    rho = found.associations.set_index("unit")["statistic"]
    assert rho[matrix["unit"]].max() > 0.3 and not matrix["top_genes"].str.contains("XIST|RPS4Y1").any()
    (sex,) = found.unit_summary.query("flag == 'sex'").itertuples()
    assert "XIST" in sex.bottom_genes + sex.top_genes


def test_tuberculosis_blood_has_an_interferon_program():
    folder = DATA / "families" / "tuberculosis" / "GSE107991"
    trusted = latentsig.embed(folder / "expression.tsv.gz").programs.trusted
    assert trusted["pathways"].str.contains("interferon").any()
