"""Simulated cohorts with a known truth, shared by the benchmarks and the tests."""

from itertools import combinations

import numpy as np
import pandas as pd

from latentsig.analysis.common.linear_model import Comparison
from latentsig.analysis.common.outcomes.ordered import OrderedOutcome
from latentsig.core.cohort import Cohort, Trait

# Stage means for an effect of 1, and how many of 12,727 genes have them.
SHAPES = {
    "flat": ((0, 0, 0, 0), 8527),
    "step": ((0, 1, 1, 1), 2400),
    "strict": ((0, 1 / 3, 2 / 3, 1), 300),
    "early plateau": ((0, 0.5, 1, 1), 150),
    "middle plateau": ((0, 0.5, 0.5, 1), 150),
    "late": ((0, 0, 0.5, 1), 300),
    "peak": ((0, 0.5, 1, 0.5), 225),
    "return": ((0, 1, 1, 0), 225),
    "rebound": ((0, 1, 0.75, 0.5), 450),
}
DESIGNS = {
    "large": ((105, 140, 480, 180), (0.4, 1.6)),
    "small": ((10, 10, 10, 10), (1.5, 4)),
    "small ends": ((10, 80, 100, 12), (0.8, 2.5)),
}


def claims(means, rho=1.0, kappa=0.5):
    """Whether each label's claim is true of these stage means."""
    net = means[-1] - means[0]
    late = means[-1] - means[1]
    rises = [later - earlier for earlier, later in combinations(means, 2)]
    monotone = all(rise + rho * net > 0 for rise in rises)
    return {
        "net_change": net != 0,
        "non_monotone": min(rises) < 0 < max(rises),
        "monotone": monotone,
        "step": monotone and late < kappa * net,
        "progressive": min(rises) >= 0 and late > 0,
    }


def staged(design, seed, *, wider=None, patients=None, counts=False, share=1.0):
    """A comparison of four stages, and each gene's shape.

    Gene variances are 1/chi-square(4), and five factors carry 20% of them. Stage `wider` has twice the SD. `patients`
    is "normals" (each baseline sample shares a patient with a later one) or "all" (each patient is in every stage); a
    patient then carries up to 80% of a gene's variance.
    """
    random = np.random.default_rng(seed)
    sizes, effects = DESIGNS[design]
    sizes = [min(sizes)] * 4 if patients == "all" else sizes
    shapes = np.repeat(list(SHAPES), [round(count * share) for _, count in SHAPES.values()])
    codes = np.repeat(np.arange(4), sizes)
    genes = len(shapes)
    groups = np.tile(np.arange(sizes[0]), 4) if patients == "all" else np.arange(len(codes))
    if patients == "normals":
        groups[: sizes[0]] = random.choice(groups[sizes[0] :], sizes[0], replace=False)
    groups = np.unique(groups, return_inverse=True)[1]

    def normal(*shape):
        return random.standard_normal(shape, np.float32)

    noise = 0.8**0.5 * normal(len(codes), genes) + 0.2 * normal(len(codes), 5) @ normal(5, genes)
    if patients:
        own = random.uniform(0, 0.8, genes)
        noise = np.sqrt(1 - own) * noise + np.sqrt(own) * normal(groups.max() + 1, genes)[groups]
    noise[codes == wider] *= 2
    effect = random.uniform(*effects, genes) * random.choice([-1, 1], genes)
    shift = np.array([SHAPES[shape][0] for shape in shapes]).T[codes] * effect
    deviation = random.chisquare(4, genes) ** -0.5
    values = (noise + shift) * deviation
    if counts:
        spread = np.minimum(deviation, 1)
        mean = np.exp2(random.uniform(3, 11, genes) + (shift + 0.45 * noise) * spread + 0.5 * normal(len(codes), 1))
        shape = 1 / (0.8 * (spread * np.log(2)) ** 2)
        values = random.negative_binomial(shape, shape / (shape + mean))
    samples = np.array([f"s{i:05}" for i in range(len(codes))], object)
    names = np.array([f"g{i:05}" for i in range(genes)], object)
    scale = "counts" if counts else "log"
    symbols = np.full(genes, "", object)
    cohort = Cohort(
        values.astype(np.float32), samples, names, symbols, scale, pd.DataFrame(index=samples), groups, "", ""
    )
    return Comparison(
        cohort, Trait("stage", OrderedOutcome.name, codes.astype(float), ("normal", "I", "II", "III"))
    ), shapes


def cohort(samples=60, genes=300, effect=1.5, seed=0):
    """Genes x samples and a sample table. The first ten genes follow `score`, from which every outcome derives."""
    random = np.random.default_rng(seed)
    score = random.normal(size=samples)
    values = random.standard_normal((genes, samples), np.float32)
    values += 0.4 * random.standard_normal((genes, 4), np.float32) @ random.standard_normal((4, samples), np.float32)
    values[:10] += effect * score * np.where(np.arange(10) % 2, -1, 1)[:, None]
    values += random.uniform(6, 12, (genes, 1))
    ids = [f"S{i:05}" for i in range(samples)]
    ranks = score.argsort().argsort()
    table = pd.DataFrame(
        {
            "sample": ids,
            "status": np.where(ranks >= samples // 2, "case", "control"),
            "stage": np.array(["normal", "I", "II", "III"])[ranks * 4 // samples],
            "type": np.array(["alpha", "beta", "gamma"])[ranks * 3 // samples],
            "score": score.round(3),
            "days": np.ceil(1000 * random.exponential(np.exp(-2 * score))),
            "died": (random.random(samples) < 0.8).astype(int),
            "age": random.integers(30, 80, samples),
        }
    )
    return pd.DataFrame(values.round(3), pd.Index([f"gene{i:05}" for i in range(genes)], name="gene"), ids), table


def family(cohorts=4, samples=40, genes=300, effect=1.0, seed=0):
    """Cohorts by name, each drawn as `cohort` draws one. They share their genes' levels, up to an offset of each
    laboratory's own, and every second one is on the linear scale."""
    random = np.random.default_rng(seed)
    levels = random.uniform(5, 12, (genes, 1))
    drawn = {}
    for number in range(cohorts):
        matrix, table = cohort(samples, genes, effect, seed=1000 * seed + number + 1)
        logs = matrix.sub(matrix.mean(axis=1), axis=0) + levels + random.normal(0, 0.3, (genes, 1)) + number % 3
        drawn[f"lab{number:02}"] = (2**logs if number % 2 else logs).round(3), table
    return drawn


def programs(samples=120, genes=1500, sizes=(120, 80, 50, 30, 20), strength=1.0, seed=0):
    """Genes x samples, the genes of each planted program, and the programs' activities. A fifth of a program's genes
    fall as it rises."""
    random = np.random.default_rng(seed)
    names = np.array([f"gene{i:05}" for i in range(genes)])
    values = random.standard_normal((genes, samples), np.float32)
    activities = random.standard_normal((len(sizes), samples))
    members = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1]) if sizes else []
    for own, activity in zip(members, activities, strict=True):
        values[own] += strength * np.outer(np.where(own % 5 == 4, -1, 1), activity)
    values += random.uniform(6, 12, (genes, 1))
    ids = [f"S{i:05}" for i in range(samples)]
    matrix = pd.DataFrame(values.round(3), pd.Index(names, name="gene"), ids)
    return matrix, [list(names[own]) for own in members], pd.DataFrame(activities.T, ids)
