"""Sample tables made of given columns."""

import pandas as pd

from latentsig.core.journal import Journal
from latentsig.io.samples.columns import Clinical


def clinical(**columns):
    return Clinical(
        "s.csv", pd.DataFrame({name: list(map(str, cells)) for name, cells in columns.items()}, dtype=object), Journal()
    )
