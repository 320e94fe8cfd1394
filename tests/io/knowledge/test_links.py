import gzip

import pandas as pd
import pytest

import latentsig
from latentsig import InputError, load_recipe
from latentsig.io.knowledge.links import read_edges

PLAIN = pd.DataFrame({"gene1": ["TP53", "TP53"], "gene2": ["MDM2", "MYC"]})
COMBINED = PLAIN.assign(combined_score=[0.9, 0.5])
CHANNELS = COMBINED.assign(experimental=[0.9, 0.1], database=0.0)
STRICT = latentsig.load_recipe().changed({"network.min_score": 0.7})


@pytest.mark.parametrize(
    ("edges", "options", "kept", "text"),
    [
        (PLAIN, {}, 2, "Every edge of the network was used"),
        (COMBINED, {}, 2, "a combined score of 0.4 or more"),
        (COMBINED, {"min_score": 0.7}, 1, "a combined score of 0.7 or more"),
        (CHANNELS, {}, 1, "a score of 0.4 or more from the channels experimental, database"),
        (CHANNELS, {"channels": "combined"}, 2, "a combined score of 0.4 or more"),
        (CHANNELS, {"channels": "experimental,experimental", "min_score": 0.15}, 1, "channels experimental were"),
    ],
)
def test_the_methods_describe_the_filter_that_was_applied(edges, options, kept, text):
    found = latentsig.network(["TP53"], edges=edges, **options)
    assert len(found.edges) == kept
    assert text in found.page.methods


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        (PLAIN, {"min_score": 0.4}, "--min-score"),
        (PLAIN, {"recipe": STRICT}, "--min-score"),
        (PLAIN, {"channels": "combined"}, "--channels"),
        (COMBINED, {"channels": "experimental,database"}, "--channels"),
        (CHANNELS, {"channels": "experimental,textmining"}, "no scores for textmining"),
        (CHANNELS, {"channels": "experimental,combined"}, "already includes"),
        (CHANNELS, {"channels": ""}, "channels"),
    ],
)
def test_a_filter_that_cannot_be_applied_is_refused(edges, options, message):
    with pytest.raises(InputError, match=message):
        latentsig.network(["TP53"], edges=edges, **options)


def test_discover_describes_the_filter_too(cohort, quick):
    genes = cohort[0].index
    edges = pd.DataFrame({"gene1": genes[:-1], "gene2": genes[1:], "combined_score": 0.9})
    found = latentsig.discover(*cohort, outcome="status", recipe=quick, edges=edges)
    assert "a combined score of 0.4 or more" in found.page.methods


NETWORK = load_recipe().network


@pytest.mark.parametrize(
    "text",
    [
        "TP53\tMDM2\n",
        "gene1,gene2\nTP53,MDM2\n",
        "#node1\tnode2\texperimentally_determined_interaction\tdatabase_annotated\tcombined_score\nTP53\tMDM2\t0.3\t0.3\t0.5\nTP53\tMYC\t0.3\t0\t0.9\n",
    ],
)
def test_edge_forms(text, write, journal):
    assert read_edges(write("edges.tsv", text), NETWORK, journal).to_numpy().tolist() == [["TP53", "MDM2"]]


def test_strings_bulk_links_need_the_protein_table_beside_them(write, journal):
    text = (
        b"protein1 protein2 experimental database textmining combined_score\n9606.P1 9606.P2 0 900 0 900\n9606.P1"
        b" 9606.P3 0 0 900 900\n"
    )
    links = write("9606.protein.links.detailed.txt.gz", gzip.compress(text))
    with pytest.raises(InputError, match=r"protein\.info"):
        read_edges(links, NETWORK, journal)
    write(
        "9606.protein.info.txt",
        "#string_protein_id\tpreferred_name\tsize\n9606.P1\tTP53\t1\n9606.P2\tMDM2\t1\n9606.P3\tMYC\t1\n",
    )
    assert read_edges(links, NETWORK, journal).to_numpy().tolist() == [["TP53", "MDM2"]]
    by_text = load_recipe().changed({"network.channels": ["textmining"]}).network
    assert read_edges(links, by_text, journal).to_numpy().tolist() == [["TP53", "MYC"]]
