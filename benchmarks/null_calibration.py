"""`discover` on the leukaemia task with its labels shuffled: the AUROC should be 0.5 and the verdict `none`.

Random panels are left out, since they never decide whether the verdict is `none`.
"""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.cohorts import TUNED_ON
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import load_recipe
from latentsig.workflows.discover import Question, discover
from latentsig.workflows.interpretation import Knowledge


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shuffles", type=int, default=100)
    (cohort, outcome), aurocs, verdicts = TUNED_ON["leukaemia"].read(), [], Counter()
    for seed in range(parser.parse_args().shuffles):
        shuffled = replace(outcome, values=np.random.default_rng(seed).permutation(outcome.values))
        recipe = load_recipe().changed({"seed": seed, "evaluation.random_panels": 0})
        found = discover(cohort, Question(shuffled), Knowledge([]), recipe, Runner(), Journal())
        aurocs.append(found.performance.value)
        verdicts[found.verdict] += 1
        if len(aurocs) % 20 == 0:
            print(f"{len(aurocs)} shuffles: mean AUROC {np.mean(aurocs):.3f}; verdicts {dict(verdicts)}", flush=True)


if __name__ == "__main__":
    main()
