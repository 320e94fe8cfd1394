"""Matching a disease as people name it to a table's names, which are often MeSH headings."""

import re

# Everyday words and adjectives, and the word that stands for all their forms.
_SAME = {
    "neoplasm": "cancer",
    "tumor": "cancer",
    "tumour": "cancer",
    "malignancy": "cancer",
    "colonic": "colon",
    "endometrial": "endometrium",
    "esophageal": "esophagus",
    "oesophageal": "esophagus",
    "gastric": "stomach",
    "hepatic": "liver",
    "leukaemia": "leukemia",
    "ovarian": "ovary",
    "pancreatic": "pancreas",
    "prostatic": "prostate",
    "pulmonary": "lung",
    "rectal": "rectum",
    "renal": "kidney",
}


def _words(name: str) -> set[str]:
    """Without case, order, plurals and possessives. "Non-small" is one word, and not "small"."""
    text = re.sub(r"\bnon\W+", "non", name.casefold())
    words = re.findall(r"\w+", re.sub(r"['\u2019]s\b", "", text))
    return {_SAME.get(word.removesuffix("s"), word).removesuffix("s") for word in words}


def is_named(disease: str, heading: str) -> bool:
    """Whether `heading` has all the words of `disease`. A carcinoma is a cancer, but not the reverse."""
    asked = _words(disease)
    words = _words(heading)
    if any(word.endswith("carcinoma") for word in words):
        words |= {"carcinoma", "cancer"}
    return bool(asked) and asked <= words
