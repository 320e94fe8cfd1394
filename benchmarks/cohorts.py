"""The real cohorts and tasks. They are not part of the project: LATENTSIG_DATA names the folder that holds them."""

import os
from dataclasses import dataclass
from pathlib import Path

from latentsig.core.journal import Journal
from latentsig.io.cohorts import read_cohort
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.outcome import read_outcome

DATA = Path(os.environ.get("LATENTSIG_DATA") or Path(__file__).parents[2] / "shared" / "data")


@dataclass(frozen=True)
class Task:
    cohort: str
    column: str
    levels: str | None = None
    where: str | None = None
    folder: str = "cohorts"

    @property
    def files(self):
        folder = DATA / self.folder / self.cohort
        return folder / "expression.tsv.gz", folder / "samples.tsv"

    @property
    def options(self):
        return {"outcome": self.column, "levels": self.levels, "where": self.where}

    def read(self, kind=None):
        """The samples that have the outcome, and the outcome."""
        cohort = read_cohort(*self.files, Journal(), where=self.where)
        trait = read_outcome(Clinical.of(cohort, Journal()), self.column, self.levels, kind=kind)
        return cohort.take(trait.known), trait.take(trait.known)


TUNED_ON = {
    "leukaemia": Task("all_leukemia", "mol_biol", "NEG,BCR/ABL", "lineage=B"),
    "breast": Task("breast_vantveer", "metastasis_5y", "NODM,DM"),
    "nasal": Task("asthma_nasal_2000genes", "asthma", "No,Yes"),
    "severe": Task("asthma_gse43696_405probes", "severity", "Moderate.Asthma,Severe.Asthma"),
    "MSI": Task("cptac_endometrial", "subtype", "CNV_low,MSI-H"),
    "fibrosis": Task("nafld_gse135251", "fibrosis", "F0|F1|F2,F3|F4"),
    "lung": Task("tcga_luad_lncrna", "stage", "I,III|IV"),
}
NOT_TUNED_ON = {
    "relapse": Task("all_leukemia", "relapse", "FALSE,TRUE"),
    "grade": Task("cptac_endometrial", "grade", "G1,G2|G3"),
    "ballooning": Task("nafld_gse130970", "ballooning", "0,1|2"),
}
STAGED = {
    "lung": Task("tcga_luad_lncrna", "stage", "normal,I,II,III"),
    "liver": Task("nafld_gse135251", "stage", "control,F0,F1,F2,F3,F4"),
    "endometrium": Task("cptac_endometrial", "grade", "normal,G1,G2,G3"),
    "bladder": Task("GSE1827", "stage", "Ta,T1,T2,T3,T4", folder="families/bladder"),
}
