"""latentsig beside its peers, at equal cores. Each row runs in a process of its own, and checks that the answers agree.

Usage: python -m benchmarks.speed [ROW ...]
"""

import gzip
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import latentsig
from benchmarks import simulate, whole_commands
from benchmarks.cohorts import DATA
from benchmarks.measure import in_r, once, process, scikit_forest, show, timed, two_classes


def forest(samples, goal):
    """Timed with a third as many test samples; agreement is checked on a thousand others."""
    x, y = two_classes(samples * 4 // 3 + 1000, 50)
    train, test, check = np.split(x, [samples, -1000])
    labels = y[:samples]

    def fit_and_predict():
        fitted = latentsig.ForestClassifier(random_state=0).fit(train, labels)
        return fitted, fitted.predict(test)

    ours, (fitted, _) = timed(fit_and_predict, 21)
    ranger = in_r("forest", 21, x=train, y=labels, test=test, check=check)
    seconds, (scikit, _) = timed(partial(scikit_forest, train, labels, test), 3)
    peers = (
        ("ranger", ranger["seconds"][0], ranger["answer"], goal),
        ("scikit-learn", seconds, scikit.predict(check), None),
    )
    for peer, theirs, answer, aim in peers:
        agreeing = np.mean(answer == fitted.predict(check))
        assert agreeing >= 0.9
        show(f"Forest, {samples} x 50", ours, peer, theirs, aim, f"{agreeing:.0%} of calls agree")


def importance():
    from latentsig.models.forest import Growth, permutation_importance

    x, y = two_classes(59, 330)
    ours, found = timed(lambda: permutation_importance(x, y[:, None], Growth(25_000), 0))
    ranger = in_r("importance", x=x, y=y)
    r = np.corrcoef(found, ranger["answer"])[0, 1]
    assert r > 0.99
    show("Permutation importance", ours, "ranger", ranger["seconds"][0], 6, f"r = {r:.3f}")


def moderated_t():
    from latentsig.stats.groups import Contrasts, fit_groups

    comparison, _ = simulate.staged("large", 0)
    y = comparison.cohort.values
    codes = comparison.levels.codes

    def test():
        tests = Contrasts(fit_groups(y, codes), trend=False)
        contrasts = np.eye(4)[1:] - np.eye(4)[0]
        # The p-values are part of the work, as they are in limma.
        statistics = [(result.t, result.p) for result in map(tests.test, contrasts)]
        last_t, _ = statistics[-1]
        return last_t

    ours, t = timed(test, 11)
    limma = in_r("limma", x=y, y=codes)
    gap = np.abs(t - limma["answer"]).max()
    assert gap < 1e-6
    show("Moderated t, 12,727 x 905", ours, "limma", limma["seconds"][0], 10, f"t differs by {gap:.0e}")


def gsea():
    import gseapy

    ranking = str(DATA / "reference" / "nafld_advanced.rnk")
    sets = DATA / "annotation" / "reactome.gmt.gz"
    table = (line.split("\t") for line in gzip.decompress(sets.read_bytes()).decode().splitlines())
    members = {row[0]: row[2:] for row in table}
    ours, found = timed(lambda: latentsig.enrich(ranking, sets=members, threads=1).enrichment.set_index("set"))
    theirs, peer = once(
        lambda: gseapy.prerank(ranking, members, method="multilevel", eps=0, threads=1, seed=0, outdir=None).res2d
    )
    spread = np.log10(found["p"] / peer.set_index("Term")["NOM p-val"].astype(float)).std()
    assert spread < 0.2
    show(f"GSEA, {len(found):,} sets", ours, "gseapy multilevel", theirs, 20, f"SD of log10 p {spread:.2f}")


def _against_torch(name, jobs, peer, goal, device="cpu", runs=1):
    from latentsig.models.training import train, train_together

    ours, trained = timed(lambda: train_together(jobs, device) if len(jobs) > 1 else [train(jobs[0], device)], runs)
    job = jobs[0]
    genes = job.data.shape[1]
    x = np.pad(job.data, ((0, 0), (0, -genes % 64)))
    loss = float(job.model.losses(trained[0].params, x, np.arange(x.shape[1]) < genes, job.knobs).mean())
    theirs, peer_loss = timed(peer, runs) if runs > 1 else once(peer)
    assert abs(loss / peer_loss - 1) < 0.05
    show(name, ours, "PyTorch", theirs, goal, f"losses {loss:.5g} and {peer_loss:.5g}")


def _paper_sized():
    random = np.random.default_rng(0)
    return np.clip(random.uniform(0.1, 0.9, 22_148) + 0.05 * random.normal(size=(112, 22_148)), 0, 1).astype(np.float32)


def _standardised(samples, genes):
    x = simulate.cohort(samples, genes)[0].to_numpy().T
    return np.ascontiguousarray((x - x.mean(axis=0)) / x.std(axis=0), np.float32)


def published_autoencoder():
    from benchmarks import torch_peers
    from latentsig.models.dae import dense_job

    x = _paper_sized()
    cores = len(os.sched_getaffinity(0))
    job = dense_job(x, latentsig.load_recipe("published").autoencoder, 0)
    _against_torch(f"Published autoencoder, {cores} core(s)", [job], partial(torch_peers.published_autoencoder, x), 3)


def vae():
    from benchmarks import torch_peers
    from latentsig.models.vae import vae_job

    x = _standardised(905, 100)
    job = vae_job(x, latentsig.load_recipe("published").vae, 0)
    _against_torch("VAE, 905 x 100", [job], partial(torch_peers.variational_autoencoder, x, 20), 10, runs=5)


def gpu():
    from benchmarks import torch_peers
    from latentsig.models.backend import find_device
    from latentsig.models.dae import dense_job

    try:
        find_device("gpu")
    except latentsig.InputError:
        return print("GPU rows: not measured, since there is no GPU")
    changes = {"autoencoder.units": 128, "autoencoder.training.epochs": 20, "autoencoder.training.max_steps": 0}
    recipe = latentsig.load_recipe().changed({"autoencoder.activation": "tanh"})
    x = _standardised(10_240, 20_000)
    small = _standardised(112, 22_148)
    jobs = [dense_job(x, recipe.changed(changes).autoencoder, 0)]
    peer = torch_peers.tanh_autoencoder
    _against_torch("Autoencoder on a GPU", jobs, partial(peer, x, 128, 20, 512, "cuda"), 10, "gpu", 3)
    jobs = [dense_job(small, recipe.autoencoder, seed) for seed in range(40)]
    _against_torch(
        "40 autoencoders on a GPU", jobs, lambda: [peer(small, 37, 60, 512, "cuda") for _ in jobs][-1], 20, "gpu", 3
    )


def reading():
    """The calls themselves, taking turns. Ours includes its checksum and mapping the ids to symbols."""
    import pandas as pd

    from latentsig.core.journal import Journal
    from latentsig.genes import bundled, index
    from latentsig.io.cohorts import read_cohort
    from latentsig.io.output.writers import write_table

    def read(path):
        for cached in (bundled.ncbi_table, bundled.gencode_table, index._official_names, index.aliases):
            cached.cache_clear()
        journal = Journal()
        return read_cohort(path, None, journal), journal.inputs[0].sha256

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.tsv"
        write_table(simulate.cohort(1200, 60_000)[0].reset_index(), path)
        ours = partial(read, path)
        theirs = partial(pd.read_csv, path, sep="\t")
        np.testing.assert_allclose(ours()[0].values.T, theirs().iloc[:, 1:], rtol=1e-6)
        seconds = np.median([(once(ours)[0], once(theirs)[0]) for _ in range(5)], axis=0)
        _, memory = process("-c", f"from latentsig.io.cohorts import *; read_cohort({str(path)!r}, None, Journal())")
    show("Reading 60,000 x 1,200", seconds[0], "pandas", seconds[1], 2, f"peak memory {memory / 0.288:.1f}x the matrix")


# Each row's cores, what runs it, and whether it needs the real cohorts.
ROWS = {
    "forest-small": (1, partial(forest, 44, 25), False),
    "forest-large": (1, partial(forest, 600, 12), False),
    "importance": (1, importance, False),
    "moderated-t": (1, moderated_t, False),
    "gsea": (1, gsea, True),
    "autoencoder-1": (1, published_autoencoder, False),
    "autoencoder-2": (2, published_autoencoder, False),
    "vae": (1, vae, False),
    "discover": (2, whole_commands.discover, True),
    "discover-large": (2, whole_commands.discover_large, False),
    "cohorts": (2, whole_commands.discover_across, True),
    "differential": (2, whole_commands.differential, True),
    "predict": (2, whole_commands.predict, True),
    "reading": (2, reading, False),
    "gpu": (2, gpu, False),
}


def main(names):
    if names[:1] == ["--here"]:
        return ROWS[names[1]][1]()
    for name in names or ROWS:
        cores, _, real = ROWS[name]
        if real and not DATA.exists():
            print(f"{name}: skipped, since LATENTSIG_DATA names no folder")
            continue
        pinned = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores])
        subprocess.run([sys.executable, "-m", "benchmarks.speed", "--here", name], preexec_fn=pinned, check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
