"""`discover` where the outcome has no effect on expression: at most about 5 runs in 100 should claim any.

Each scenario gives noise the look of a signal in its own way. Random panels are left out, since they only decide
between the two positive verdicts. Usage: python -m benchmarks.null_calibration [--runs N] [SCENARIO ...]
"""

import argparse
import logging
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd

import latentsig
from benchmarks.cohorts import TUNED_ON

SAMPLES = 60
GENES = 2000
PATIENT_COLUMNS = ("mouse", "pid", "USUBJID", "Patient Name", "x1", "tumor", "animal_no", "source")
BATCH_COLUMNS = ("seq_date", "library_prep", "sequencer", "cohort", "operator", "flowcell", "wave", "v7")


@cache
def real(name):
    """Samples x genes."""
    cohort, _ = TUNED_ON[name].read()
    values = cohort.values[:]
    return values[:, values.mean(axis=0) > 1] if cohort.scale == "counts" else values


def drawn(name, samples, random):
    values = real(name)
    return values[np.ix_(random.permutation(len(values))[:samples], random.permutation(values.shape[1])[:GENES])]


def labels(count, random):
    return random.permutation(np.arange(count) % 2)


def shuffled(random):
    """Leukaemia arrays with random labels."""
    return drawn("leukaemia", SAMPLES, random), labels(SAMPLES, random), {}


def repeats(random):
    """Animals with two to six samples each, correlated 0.2, in a column of any name."""
    each = random.integers(2, 7)
    animals = np.arange(SAMPLES) // each
    values = drawn("leukaemia", SAMPLES, random)
    values = values + 0.5 * values.std(axis=0) * random.normal(size=(animals.max() + 1, GENES))[animals]
    names = random.permutation(animals.max() + 1)[animals] + 1
    column = names if random.random() < 0.5 else [f"A{name:02}" for name in names]
    return values, labels(animals.max() + 1, random)[animals], {random.choice(PATIENT_COLUMNS): column}


def lanes(random):
    """Twelve livers, each sequenced in two to eight lanes, and no column that says so."""
    each = random.integers(2, 9)
    counts = np.repeat(drawn("fibrosis", 12, random), each, axis=0)
    return random.poisson(counts / each), np.repeat(labels(12, random), each), {}


def depth(random):
    """Liver counts, with a third of the reads in one class."""
    cases = labels(SAMPLES, random)
    counts = drawn("fibrosis", SAMPLES, random).astype(int)
    return random.binomial(counts, np.where(cases, 1 / 3, 1)[:, None]), cases, {}


def level(random):
    """The same as fractional counts, or as their logarithms."""
    counts, cases, _ = depth(random)
    values = counts * random.uniform(0.7, 1.4, GENES)
    return values if random.random() < 0.5 else np.log2(values + 1), cases, {}


def missing(random):
    """30% of values are missing in one class and 2% in the other: at random, or more often where they are low."""
    cases = labels(SAMPLES, random)
    values = drawn("leukaemia", SAMPLES, random)
    weights = 2 - 2 * values.argsort(axis=1).argsort(axis=1) / GENES if random.random() < 0.5 else 1
    lost = random.random(values.shape) < weights * np.where(cases, 0.3, 0.02)[:, None]
    return np.where(lost, np.nan, values), cases, {}


def batch(random):
    """A column that no option names agrees with the outcome in 90% of samples, and shifts a tenth of the genes."""
    cases = labels(SAMPLES, random)
    batches = cases ^ (random.permutation(SAMPLES) < SAMPLES // 10)
    values = drawn("leukaemia", SAMPLES, random)
    shifts = 1.5 * values.std(axis=0) * random.normal(size=GENES) * (random.random(GENES) < 0.1)
    return values + np.outer(batches, shifts), cases, {random.choice(BATCH_COLUMNS): np.array(["A", "B"])[batches]}


def laboratories(random, shares):
    """Leukaemia arrays as cohorts, each with its share of cases, and with its own level for every gene."""
    size = len(real("leukaemia")) // len(shares)
    values = drawn("leukaemia", size * len(shares), random)
    for part, share in zip(np.split(values, len(shares)), shares, strict=True):
        cases = random.permutation(size) < round(share * size)
        yield part + random.normal(size=GENES) + random.normal(), cases, {}


def cohorts(random):
    """Three to five cohorts, with the outcome shuffled within each."""
    return list(laboratories(random, [0.5] * random.integers(3, 6)))


def case_shares(random):
    """The same, with 15% to 85% of cases, and with a tenth of the genes higher in the cohorts that have more."""
    shares = random.permutation(np.linspace(0.15, 0.85, random.integers(3, 6)))
    shifts = 3 * (random.random(GENES) < 0.1)
    parts = zip(laboratories(random, shares), shares, strict=True)
    return [(values + share * shifts, cases, {}) for (values, cases, _), share in parts]


def many_cohorts(random):
    """Sixteen cohorts of twenty, so many that the nulls leave out blocks of them."""
    levels = random.uniform(4, 12, GENES // 4)
    loadings = random.normal(size=(5, len(levels)))
    noise = random.normal(size=(16, 20, len(levels))) + random.normal(size=(16, 20, 5)) @ loadings / 2
    return [(part + levels + random.normal(size=len(levels)), labels(20, random), {}) for part in noise]


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (shuffled, repeats, lanes, depth, level, missing, batch, cohorts, case_shares, many_cohorts)
}


def as_tables(values, cases, columns, random):
    ids = [f"S{number:03}" for number in random.permutation(len(values))]
    matrix = pd.DataFrame(values.T, [f"g{gene}" for gene in range(values.shape[1])], ids)
    return matrix, pd.DataFrame({"sample": ids, "status": np.where(cases, "case", "control"), **columns})


def run(scenario, seed):
    """The verdict, or "claimed" for either positive one; and the nested AUROC."""
    random = np.random.default_rng(seed)
    data = SCENARIOS[scenario](random)
    options = {"outcome": "status", "random_panels": 0, "sets": {"none": []}, "seed": seed}
    if isinstance(data, list):
        found = latentsig.discover(cohorts={f"c{i}": as_tables(*one, random) for i, one in enumerate(data)}, **options)
    else:
        found = latentsig.discover(*as_tables(*data, random), **options)
    return "claimed" if found.verdict == "untested" else found.verdict, found.performance.value


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    logging.getLogger("latentsig").setLevel(logging.ERROR)
    for scenario in given.scenarios:
        runs = [run(scenario, given.first_seed + i) for i in range(given.runs)]
        verdicts, aurocs = zip(*runs, strict=True)
        print(
            f"{scenario}: {dict(Counter(verdicts))} in {given.runs} runs; mean AUROC {np.mean(aurocs):.3f}", flush=True
        )


if __name__ == "__main__":
    main()
