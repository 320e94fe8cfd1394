"""Time and memory of every command on simulated and real cohorts, report included.

Usage: python -m benchmarks.commands [usual] [large] [streamed] [real] [cohorts]
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import latentsig
from benchmarks import simulate
from benchmarks.cohorts import DATA, TUNED_ON, Task
from benchmarks.measure import command, once, process, timed
from latentsig.genes.bundled import gencode_genes
from latentsig.io.output.writers import write_table


def write_cohort(folder, samples, genes, ending=".tsv"):
    matrix, table = simulate.cohort(samples, genes, effect=0.5)
    known = gencode_genes()
    usual_ones = known.query("biotype in ['protein_coding', 'lncRNA']")
    matrix.index = pd.Index((usual_ones if genes <= len(usual_ones) else known).index[:genes], name="gene")
    path = folder / f"{samples}{ending}"
    sheet = folder / f"{samples}.samples.tsv"
    write_table(table, sheet)
    if ending == ".h5ad":
        import anndata

        anndata.AnnData(
            np.ascontiguousarray(matrix.to_numpy().T),
            pd.DataFrame(index=matrix.columns),
            pd.DataFrame(index=matrix.index),
        ).write_h5ad(path)
    elif ending == ".parquet":
        matrix.T.to_parquet(path)
    else:
        write_table(matrix.reset_index(), path)
    return path, sheet


def words_of(arguments, options):
    words = list(arguments)
    for name, value in options.items():
        words += [f"--{name}", value]
    return words


def usual(folder):
    """Cold is a first run, with nothing compiled yet. The API figure is a warm call that writes nothing."""
    expression, samples = write_cohort(folder, 100, 20_000)
    on_cohort = {"samples": samples}
    genes = gencode_genes().query("biotype == 'protein_coding'")["symbol"].to_numpy()
    random = np.random.default_rng(0)
    write_table(pd.DataFrame(random.choice(genes, (150_000, 2)), columns=["gene1", "gene2"]), folder / "edges.tsv")
    jobs = {
        "inspect": ([expression], on_cohort),
        "discover": ([expression], on_cohort | {"outcome": "status"}),
        "predict": ([folder / "discover", expression], {}),
        "trend": ([expression], on_cohort | {"stage": "stage"}),
        "embed": ([expression], on_cohort),
        "associate": ([folder / "embed" / "units.tsv"], on_cohort | {"traits": "stage,age"}),
        "differential": ([expression], on_cohort | {"outcome": "status"}),
        "enrich": ([folder / "differential" / "differential.tsv"], {}),
        "network": ([folder / "discover" / "signature.tsv"], {"edges": folder / "edges.tsv"}),
    }
    for name, (arguments, options) in jobs.items():
        function = getattr(latentsig, name)
        words = words_of(arguments, options)
        function(*arguments, **options, out=folder / name, quiet=True)
        caches = {
            "NUMBA_CACHE_DIR": str(folder / f"numba-{name}"),
            "JAX_COMPILATION_CACHE_DIR": str(folder / f"jax-{name}"),
        }
        cold, _ = command(name, *words, **caches)
        warm, memory = command(name, *words)
        api, _ = once(lambda: function(*arguments, **options, quiet=True))  # noqa: B023
        print(
            f"{name}, 100 x 20,000: cold {cold:.1f} s, warm {warm:.1f} s, API {api:.1f} s, {memory:.2f} GB", flush=True
        )

    from latentsig.analysis.trend.gene_tests import shapes_of

    comparison, shapes = simulate.staged("large", 0)
    seconds, _ = timed(lambda: shapes_of(comparison, np.ones(len(shapes), bool), latentsig.load_recipe()))
    expression, samples = write_cohort(folder, 905, 12_727)
    whole, memory = command("trend", expression, "--samples", samples, "--stage", "stage")
    print(f"trend, 905 x 12,727: the gene test {seconds:.2f} s, the command {whole:.1f} s, {memory:.2f} GB", flush=True)


def large(folder):
    """Ten times the usual samples, and every annotated gene."""
    for samples, genes in ((500, 20_000), (100, 60_000), (5000, 20_000)):
        expression, sheet = write_cohort(folder, samples, genes)
        on_cohort = [expression, "--samples", sheet]
        jobs = {
            "inspect": ["inspect", *on_cohort],
            "differential": ["differential", *on_cohort, "--outcome=status"],
            "trend": ["trend", *on_cohort, "--stage=stage"],
            "embed": ["embed", *on_cohort],
            "discover": ["discover", *on_cohort, "--outcome=status"],
            "predict": ["predict", folder / "discover", expression],
        }
        if samples < 5000:
            jobs["survival"] = ["discover", *on_cohort, "--outcome=days", "--event=died", "--covariates=age,type"]
        for name, words in jobs.items():
            seconds, memory = process("-m", "latentsig", *words, "--out", folder / name, "--force", "--quiet")
            print(f"{name}, {samples:,} x {genes:,}: {seconds:.0f} s, {memory:.2f} GB", flush=True)


def streamed(folder):
    for samples, ending in ((50_000, ".h5ad"), (50_000, ".parquet")):
        expression, _ = write_cohort(folder, samples, 20_000, ending)
        seconds, memory = command("embed", expression)
        expression.unlink()
        print(f"embed, {samples:,} x 20,000 from {ending}: {seconds:.0f} s, {memory:.2f} GB", flush=True)


def cohorts(folder):
    """Fifty cohorts of 200 samples, on threads and on a Dask worker, whose peak memory is its own."""
    import resource

    from distributed import Client, LocalCluster

    rows = []
    for name, (matrix, table) in simulate.family(50, 200, 20_000, effect=0.2).items():
        matrix.astype(np.float32).T.to_parquet(folder / f"{name}.parquet")
        write_table(table, folder / f"{name}.tsv")
        rows.append({"name": name, "expression": f"{name}.parquet", "samples": f"{name}.tsv"})
    write_table(pd.DataFrame(rows), folder / "cohorts.tsv")
    words = ["discover", "--cohorts", folder / "cohorts.tsv", "--outcome=status"]
    seconds, memory = command(*words)
    print(f"discover, 50 x 200 x 20,000: {seconds:.0f} s, {memory:.2f} GB", flush=True)
    settings = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        seconds, memory = command(*words, "--scheduler", cluster.scheduler_address)
        (worker,) = client.run(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024e-9).values()
    print(f"The same on Dask: {seconds:.0f} s, {memory:.2f} GB, and {worker:.2f} GB in the worker", flush=True)


def real(_):
    """Each kind of outcome beside a two-class task of the same cohort, and the published recipe."""
    if not DATA.exists():
        return
    liver = TUNED_ON["fibrosis"].cohort
    endometrium = TUNED_ON["MSI"].cohort
    lung = TUNED_ON["lung"].cohort
    jobs = [
        *((name, task, []) for name, task in TUNED_ON.items()),
        ("fibrosis, ordered", Task(liver, "fibrosis"), []),
        ("nas_score, continuous", Task(liver, "nas_score"), []),
        ("subtype, four classes", Task(endometrium, "subtype"), []),
        ("lung, survival", Task(lung, "os_days", where="tissue=tumor"), ["--event=os_event"]),
        ("nasal, published", TUNED_ON["nasal"], ["--recipe=published"]),
        ("fibrosis, published", TUNED_ON["fibrosis"], ["--recipe=published", "--traits=nas_score"]),
    ]
    for name, task, more in jobs:
        options = {"samples": task.files[1]} | {key: value for key, value in task.options.items() if value}
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "out"
            seconds, memory = process(
                "-m", "latentsig", "discover", *words_of(task.files[:1], options), *more, "--out", out, "--quiet"
            )
            found = json.loads((out / "summary.json").read_text())
        performance = found["performance"]
        value = performance[performance["metric"]]
        shuffled = np.mean(found["permutation"]["values"])
        print(
            f"{name}: {seconds:.0f} s, {memory:.2f} GB; {found['verdict']}, {value:.2f} (shuffled {shuffled:.2f})",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (usual, large, streamed, real, cohorts)}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as name:
            parts[part](Path(name))
