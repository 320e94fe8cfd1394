"""Technical terms, each of which a page explains where it first stands."""

import re
from dataclasses import dataclass, field

# The pattern that finds a term, its name, and what it means.
_TERMS = (
    ("AUROC", "AUROC", "how often a case scores above a control; 0.5 is chance and 1 is perfect"),
    ("C-index", "C-index", "how often, of two patients, the one with the earlier event scores higher; 0.5 is chance"),
    (r"Spearman|\brho\b", "Spearman's rho", "agreement in rank, from -1 to 1; 0 is chance"),
    (r"R\u00b2|\bR2\b", "R\u00b2", "the share of the variance that is predicted; 0 is no better than the mean"),
    ("[Nn]ested", "Nested", "the genes were chosen anew without the samples that tested them"),
    ("95% interval", "95% interval", "the range that would hold the true value in 95 of 100 such studies"),
    ("[Pp]ermutation p", "Permutation p", "how often the whole analysis does as well on shuffled outcomes"),
    ("[Rr]andom (gene )?panel", "Random panel", "as many genes, drawn by chance and tested in the same way"),
    (
        r"[Ff]alse discovery rate|\bFDR\b",
        "False discovery rate (FDR, q)",
        "the share of false findings to expect in a list",
    ),
    ("one-sided p", "One-sided p", "how often chance alone would go this far in the expected direction"),
    ("[Hh]azard ratio", "Hazard ratio", "how many times faster the event occurs; 1 is no difference"),
    ("[Oo]dds ratio", "Odds ratio", "how many times higher the odds of being a case are; 1 is no difference"),
    (r"\bSDs?\b", "SD", "standard deviation, the typical distance from the mean"),
    ("[Ss]ensitivity", "Sensitivity", "the share of cases that are found"),
    ("[Ss]pecificity", "Specificity", "the share of controls that are correctly called negative"),
    ("[Bb]alanced accuracy", "Balanced accuracy", "the share of correct calls, averaged over the classes"),
    ("Brier", "Brier score", "the mean squared error of the probabilities; lower is better"),
    ("I\u00b2", "I\u00b2", "the share of the differences between cohorts that chance does not explain"),
    (r"\bfolds?\b(?! change)", "Fold", "a share of the patients, set aside to test a model that is built on the rest"),
    ("[Hh]eld-out", "Held out", "set aside, so that it played no part in building what it tests"),
    ("[Pp]rogressive", "Progressive", "moving one way across the stages, and not only from baseline to disease"),
    (
        "Published filter",
        "Published filter",
        "the lncRNA paper's rule, which also passes genes that only step up or down",
    ),
    ("[Gg]ene programs?", "Gene program", "a set of genes that rise and fall together"),
    (
        r"\b[Uu]nits?\b(?! of)(?<!log2 units)",
        "Unit",
        "one number per sample that the autoencoder, a neural network, learns from many genes",
    ),
    (r"\bVAE", "VAE", "variational autoencoder, a neural network that sums up many genes in a few numbers"),
    ("[Pp]rincipal components?", "Principal component", "a direction in which the samples differ most"),
    (r"\blog2\b", "log2", "a scale on which one step is a doubling"),
    ("z-scores?", "z-score", "a distance from the mean, in standard deviations"),
    ("[Ll]ikelihood-ratio test", "Likelihood-ratio test", "whether adding the score improves the fit beyond chance"),
    ("proportional hazards", "Proportional hazards", "the assumption that a hazard ratio is the same at all times"),
    ("Kaplan-Meier", "Kaplan-Meier curve", "the share still free of the event, allowing for patients who were lost"),
    ("LASSO", "LASSO", "a regression that keeps few genes, and the usual method to compare with"),
    ("[Ff]irst shell", "First shell", "the proteins that interact directly with the listed ones"),
    (r"\bNES\b", "NES", "normalised enrichment score, how far a set's genes gather at one end of a ranking"),
    ("Hedges' g", "Hedges' g", "the difference between two groups, in standard deviations"),
)


@dataclass
class Glossary:
    """Remembers the terms that a page has explained."""

    _explained: set[str] = field(default_factory=set)

    def new_terms(self, *texts: str) -> list[tuple[str, str]]:
        """In the order in which they stand."""
        text = " ".join(texts)
        found = []
        for pattern, name, meaning in _TERMS:
            if name not in self._explained and (match := re.search(pattern, text)):
                self._explained.add(name)
                found.append((match.start(), name, meaning))
        return [(name, meaning) for _, name, meaning in sorted(found)]
