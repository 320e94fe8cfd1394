"""`associate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import latentsig
from latentsig.api import options as o
from latentsig.api.declaration import Option, Overrides
from latentsig.api.decorators import analysis
from latentsig.api.types import Expression

if TYPE_CHECKING:
    from latentsig.api.run import Run


@analysis
def associate(
    run: Run,
    units: Annotated[Expression, Option("UNITS")],
    samples: o.Samples = None,
    *,
    traits: o.Traits,
    min_variance: Annotated[o.Number, Overrides("units.min_variance")] = None,
    min_correlation: Annotated[o.Number, Overrides("units.min_correlation")] = None,
    recipe: o.Recipe = o.DEFAULT_RECIPE,
    id_column: o.IdColumn = None,
    missing: o.Missing = None,
    where: o.Where = None,
    group: o.Group = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> latentsig.AssociateResult:
    """Test units against clinical traits.

    Parameters
    ----------
    units
        A table with one row per sample and one column per unit.
    traits
        The clinical columns to test.
    min_variance
        Leave out units whose variance is below this. Default: 0.001.
    min_correlation
        The absolute Spearman correlation that puts a unit in the positive or negative set. Default: 0.65.

    Returns
    -------
    AssociateResult
        `associations` has one row for each variable unit and trait.

    Examples
    --------
    >>> latentsig.associate("units.tsv", "s.csv", traits=["severity", "fev1"])

    From the shell::

        latentsig associate units.tsv --samples s.csv --traits severity,fev1
    """
    from latentsig.analysis.associate.query import associate_table
    from latentsig.api.results.associate import AssociateResult
    from latentsig.io.samples.columns import Clinical
    from latentsig.io.units import read_units

    cohort = read_units(units, samples, id_column, where, group, run.journal)
    clinical = Clinical.of(cohort, run.journal, missing)
    return AssociateResult.of(associate_table(cohort, clinical, traits, run.recipe.units), run)
