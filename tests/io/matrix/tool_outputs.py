"""Small files as the counting tools write them."""

NO_FEATURE = {"unstranded": (100, 560, 540), "forward": (100, 120, 1000), "reverse": (100, 1000, 120)}
TRANSCRIPTS = ["ENST00000000001.2", "ENST00000000002.1", "ENST00000000003.1"]
GENES = ["ENSG00000141510.1", "ENSG00000141510.1", "ENSG00000136997.4"]


def star(library):
    return "N_unmapped\t7\t7\t7\nN_noFeature\t{}\t{}\t{}\nTP53\t50\t41\t32\n".format(*NO_FEATURE[library])


def salmon(ids, counts=(10, 20, 40)):
    rows = (f"{id_}\t9\t9\t1\t{count}\n" for id_, count in zip(ids, counts, strict=True))
    return "Name\tLength\tEffectiveLength\tTPM\tNumReads\n" + "".join(rows)


def by_symbol(cohort):
    return dict(zip(cohort.symbols, cohort.values[0].tolist(), strict=True))
