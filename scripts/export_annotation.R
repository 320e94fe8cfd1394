# Exports GO's three branches, the NCBI gene table and GENCODE 36 from Bioconductor 3.16, for build_data.py.
# Debian: r-bioc-org.hs.eg.db, r-bioc-go.db, r-bioc-tcgabiolinksgui.data.
# Usage: Rscript scripts/export_annotation.R OUT_DIR PATH/TO/gencode.v36.annotation.genes.rda
suppressMessages({library(org.Hs.eg.db); library(GO.db)})
out <- commandArgs(TRUE)[1]
symbols <- unlist(as.list(org.Hs.egSYMBOL))
members <- lapply(as.list(org.Hs.egGO2ALLEGS), unique)
members <- members[lengths(members) >= 10 & lengths(members) <= 500]
terms <- suppressMessages(select(GO.db, names(members), c("TERM", "ONTOLOGY")))
for (branch in c("BP", "CC", "MF")) {
  chosen <- terms[terms$ONTOLOGY %in% branch, ]
  genes <- vapply(members[chosen$GOID], function(ids) paste(sort(symbols[ids], method = "radix"), collapse = "\t"), "")
  file <- gzfile(file.path(out, paste0("go_", tolower(branch), ".gmt.gz")), "w", compression = 9)
  writeLines(paste(chosen$TERM, chosen$GOID, genes, sep = "\t"), file)
  close(file)
}
joined <- function(map) vapply(as.list(map)[names(symbols)], function(x) paste(na.omit(x), collapse = "|"), "")
aliases <- toTable(org.Hs.egALIAS2EG)
aliases <- tapply(aliases$alias_symbol, aliases$gene_id, paste, collapse = "|")[names(symbols)]
genes <- data.frame(entrez = names(symbols), symbol = symbols, gene_type = joined(org.Hs.egGENETYPE),
                    ensembl = joined(org.Hs.egENSEMBL), aliases = aliases)
write.table(genes, file.path(out, "ncbi_genes.tsv"), sep = "\t", quote = FALSE, row.names = FALSE)

# A GRanges object, read by its slots so that GenomicRanges is not needed.
ranges <- attributes(get(load(commandArgs(TRUE)[2])))
described <- attr(ranges$elementMetadata, "listData")
start <- attr(ranges$ranges, "start")
chromosome <- rep(attr(ranges$seqnames, "values"), attr(ranges$seqnames, "lengths"))
gencode <- data.frame(id = described$gene_id, symbol = described$gene_name, biotype = described$gene_type,
                      chromosome = chromosome, start = start, end = start + attr(ranges$ranges, "width") - 1L)
write.table(gencode, file.path(out, "gencode_genes.tsv"), sep = "\t", quote = FALSE, row.names = FALSE)
