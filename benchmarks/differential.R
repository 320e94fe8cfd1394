# What an R user would write in place of `latentsig differential`. Usage: Rscript differential.R EXPR SAMPLES FOLDER
args <- commandArgs(TRUE)
suppressMessages(library(limma))
expression <- as.matrix(read.delim(args[1], row.names = 1, check.names = FALSE))
samples <- read.delim(args[2], colClasses = "character")
samples <- samples[samples$lineage == "B" & samples$mol_biol %in% c("NEG", "BCR/ABL"), ]
fit <- eBayes(lmFit(expression[, samples$sample], cbind(1, samples$mol_biol == "BCR/ABL")))
write.table(topTable(fit, 2, Inf), file.path(args[3], "differential.tsv"), sep = "\t", quote = FALSE)
png(file.path(args[3], "volcano.png"))
volcanoplot(fit, 2, highlight = 10)
invisible(dev.off())
