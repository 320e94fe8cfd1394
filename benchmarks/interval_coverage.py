"""How often the interval of `discover` covers the AUROC that its model has on new samples, in cohorts of 8 to 16."""

import argparse

import numpy as np

import latentsig
from benchmarks import simulate
from latentsig.stats.metrics import auroc

NEW_SAMPLES = 400


def covers(seed):
    random = np.random.default_rng(seed)
    matrix, table = simulate.cohort(NEW_SAMPLES + 16, effect=random.choice([0, 1, 1.5, 2.5]), seed=seed)
    each = random.integers(4, 9)
    training = table.groupby("status").head(each)
    found = latentsig.discover(
        matrix, training, outcome="status", permutations=0, random_panels=0, sets={"none": []}, seed=seed, quiet=True
    )
    new = table.drop(training.index)
    scores = latentsig.predict(found.model, matrix[new["sample"]], quiet=True).scores["score"].to_numpy()
    true = auroc((new["status"] == found.outcome.levels[1]).to_numpy(), scores)
    return found.performance.low <= true <= found.performance.high, found.performance.high - found.performance.low


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    covered, width = np.mean([covers(seed) for seed in range(runs)], axis=0)
    print(f"{runs} cohorts of 8 to 16 samples: the interval covers {covered:.1%}, and is {width:.2f} wide on average")


if __name__ == "__main__":
    main()
