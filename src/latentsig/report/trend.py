"""The page of `trend`."""

from functools import partial

from latentsig.analysis.trend.result import HeldOut, Reproduction, Targets, Trends
from latentsig.plots import genes, units
from latentsig.report import wording
from latentsig.report.enrich import enrichment_blocks
from latentsig.report.page import Block, Chart, Page, Section, Table, Tone
from latentsig.report.performance import diagnostic_text, validation_blocks
from latentsig.report.wording import count


def _held_out_text(found: HeldOut | None) -> str:
    if found is None:
        return "A level has too few patients for a held-out validation."
    outcome = "rises" if found.passed else "is not shown to rise"
    return (
        f"A score from half of the patients {outcome} with disease stage in the other half (one-sided p ="
        f" {found.tests['p'].iat[0]:.2g})."
    )


def _held_out(found: HeldOut | None, levels: tuple[str, ...]) -> list[Block]:
    if found is None:
        return [_held_out_text(found)]
    groups = {
        name: [found.scores[name][found.scores["level"] == level] for level in levels] for name in found.tests["score"]
    }
    state = "it collapsed, so its score says little" if found.collapsed else "it did not collapse"
    return [
        (
            f"{_held_out_text(found)} The VAE's posterior lies {found.divergence:.2f} nats a sample from its prior:"
            f" {state}."
        ),
        Chart(
            "held_out",
            partial(units.by_level, groups, levels, "Score"),
            "Held-out samples only; progression shows as boxes that keep rising after the second.",
        ),
        Table("validation", found.tests, "The slope of each score on disease stage; the first decides."),
        Table("stage_differences", found.steps, "Differences between adjacent stages, with 95% intervals."),
        Table("held_out_scores", found.scores),
    ]


def _reproduction(found: Reproduction | None, levels: tuple[str, ...]) -> list[Block]:
    if found is None:
        return []
    by_direction = found.latents.groupby("direction")
    groups = {
        f"Genes called {name}": [rows["mean"][rows["level"] == level] for level in levels]
        for name, rows in by_direction
    }
    return [
        (
            "This is a reproduction, not a test. Each group has a VAE of its own, with its own sign, scale and origin,"
            " so these means differ even for identical groups."
        ),
        Chart(
            "separate_vaes",
            partial(units.by_level, groups, levels, "Latent mean"),
            "The paper's figure 3; heights cannot be compared between boxes.",
        ),
        Table("separate_vae_tests", found.tests, "The paper's tests between adjacent groups."),
        Table("separate_vae_latents", found.latents),
    ]


def _annotation(found: Targets) -> list[Block]:
    blocks = enrichment_blocks(
        found.gene_enrichment, "enrichment", "Gene sets among the genes themselves, by direction."
    )
    blocks.append(
        Table(
            "targets",
            found.targets,
            "Possible targets. Neighbours and co-expressed genes are guesses, not known regulation.",
        )
    )
    blocks += enrichment_blocks(
        found.target_enrichment, "target_enrichment", "Gene sets among the targets, by direction."
    )
    if found.disease_links is not None:
        linked = found.disease_links.sort_values(
            "link", key=lambda link: link.map(["direct", "target", "pathway", "none"].index), kind="stable"
        )
        blocks.append(
            Table(
                "disease_links",
                linked,
                "Known links to the disease: direct, through a target, or through a pathway rich in its genes.",
            )
        )
    return blocks


def _genes(found: Trends) -> list[Block]:
    published = {
        "called up": found.published_counts["up"],
        "called down": found.published_counts["down"],
        "expected from steps alone": found.expected_from_steps,
    }
    labelled = {label: float(number) for label, number in found.counts.items() if label != "none"}
    blocks: list[Block] = [
        Chart(
            "labels",
            partial(genes.counts, labelled, "Genes", "progressive"),
            "Progressive genes keep changing after the first stage, step genes mostly change at it, and the other"
            " labels claim less.",
        ),
        Chart(
            "published_filter",
            partial(genes.counts, published, "Genes"),
            "The paper's filter also passes genes that only step from baseline to disease; the last bar is how many"
            " calls that alone would give.",
        ),
    ]
    if found.heatmap:
        blocks.append(
            Chart(
                "heatmap",
                partial(units.heatmap, found.heatmap),
                "Samples are ordered by stage, then score; these genes were chosen on these samples, so the gradient is"
                " flattered.",
            )
        )
    if len(found.profiles):
        blocks.append(
            Chart(
                "profiles",
                partial(genes.profiles, found.profiles),
                "The top genes' means by stage, with 95% intervals.",
            )
        )
    columns = [
        "gene",
        "symbol",
        "biotype",
        "label",
        "direction",
        "published_call",
        "net_lfc",
        "late_lfc",
        "q_progressive",
    ]
    return [
        *blocks,
        Table("headline", found.headline, "The headline genes, strongest first.", columns),
        Table("trends", found.trends),
    ]


def trend_page(found: Trends) -> Page:
    stage, recipe, progressive = found.stage, found.recipe, found.counts["progressive"]
    calls, path = sum(found.published_counts.values()), " < ".join(stage.levels)
    passed, settings = bool(found.held_out and found.held_out.passed), recipe.trend
    answer = f"At a false discovery rate of {settings.alpha:.0%}, " + (
        f"they move one way along {path} and still change after {stage.levels[1]}."
        if progressive
        else f"no gene keeps changing one way along {path}."
    )
    facts = [
        ("Progressive genes", f"{progressive:,}"),
        ("Held-out validation", "not possible" if found.held_out is None else "passed" if passed else "not passed"),
        ("Published filter", f"{calls:,} (steps alone: {found.expected_from_steps:,.0f})"),
        ("Samples", wording.census(stage)),
    ]
    external: list[Block] = []
    if found.external and (checked := found.external.validation):
        result = (
            f"In the second cohort the stage score has {checked.performance.label}"
            f" {wording.with_interval(checked.performance)}."
        )
        external = [result, *validation_blocks(found.external), Table("external_scores", found.external.scores)]
        facts.append(("Second cohort: Spearman's rho", wording.with_interval(checked.performance)))
        answer += f" {result} {diagnostic_text(checked.diagnostics)}"
    model = (
        f"The mean directed z-score of {count(len(found.model.genes), 'gene')} and the VAE's posterior mean feed a"
        " proportional-odds model of stage."
    )
    validation = (
        f"Patients were split in half: {settings.score_genes} genes were chosen and a VAE trained on one half, and the"
        " slope of each score on stage was tested in the other half's disease samples."
    )
    preparation = wording.logging_of(
        found.model.reference.normaliser.scale, recipe.preprocess, found.levelled, for_test=True
    )
    headline = f"{count(progressive, 'gene')} progress{'es' * (progressive == 1)} with {stage.name}"
    answer = f"{answer} {_held_out_text(found.held_out)}"
    tone: Tone = "good" if progressive and passed else "mixed" if progressive or passed else "bad"
    if not progressive:
        headline = f"Nothing progresses with {stage.name}"
    elif found.confounded_by:
        headline, warning = wording.confounded(found.confounded_by, stage.name)
        answer = f"{answer} {warning}"
        tone = "bad"
    return Page(
        headline,
        answer,
        tone,
        facts,
        [
            Section("Genes", _genes(found)),
            Section("Held-out validation", _held_out(found.held_out, stage.levels)),
            Section("The paper's VAEs", _reproduction(found.reproduction, stage.levels)),
            Section("Second cohort", external),
            Section("Pathways and targets", _annotation(found.annotation)),
        ],
        f"{preparation} Stage means were fitted by least"
        f" squares{wording.adjusted(found.adjusted_for)}{', paired by patient' * found.paired}, with a moderated"
        f" variance for each stage. Shapes were tested by intersection-union tests of contrasts (rho {settings.rho:g},"
        f" kappa {settings.kappa:g}), with Benjamini-Hochberg control for each. {wording.variational(recipe.vae)}"
        f" {validation * bool(found.held_out)} {model} The seed was {recipe.seed}.",
        [
            f"Under this recipe the gene list and its annotation are the paper's {calls:,} calls, which do not test"
            " progression."
        ]
        * settings.published_headline,
        [
            ("7 Data preparation", preparation),
            ("8a Outcome", f"{stage.name}: {path}."),
            ("12c Model building", model),
            ("20a, 21 Participants", f"{wording.census(stage)}."),
            ("22 Model specification", "model.sig holds the whole model; latentsig predict applies it."),
            ("23a Model performance", _held_out_text(found.held_out)),
        ],
    )
