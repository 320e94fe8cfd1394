"""The linear model that `differential` and `trend` fit to every gene."""

from latentsig.analysis.common.linear_model.comparison import Comparison, set_up
from latentsig.analysis.common.linear_model.model import gene_model, logged_for_test, testable_genes

__all__ = ["Comparison", "gene_model", "logged_for_test", "set_up", "testable_genes"]
