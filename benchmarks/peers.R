# The R peers. Usage: Rscript peers.R JOB FOLDER [ARGUMENTS]. Matrices come and go through FOLDER as raw doubles.
args <- commandArgs(TRUE)
place <- function(name) file.path(args[2], name)
take <- function(name) {
  numbers <- readBin(place(name), "double", file.size(place(name)) / 8)
  matrix(numbers[-1], ncol = numbers[1], byrow = TRUE, dimnames = list(NULL, paste0("g", seq_len(numbers[1]))))
}
give <- function(name, values) writeBin(as.double(values), place(name))
timed <- function(runs, job) {
  seconds <- replicate(runs, { start <- Sys.time(); give("answer", job()); as.double(Sys.time() - start, units = "secs") })
  give("seconds", median(seconds))
}
x <- take("x")
y <- take("y")[, 1]
suppressMessages({library(ranger); library(limma)})

if (args[1] == "forest") {
  test <- take("test")
  timed(as.integer(args[3]), function() {
    forest <<- ranger(x = x, y = factor(y), num.trees = 500, num.threads = 1, seed = 1)
    predict(forest, test, num.threads = 1)$predictions
  })
  give("answer", as.integer(predict(forest, take("check"), seed = 1)$predictions) - 1)
} else if (args[1] == "importance") {
  timed(3, function() ranger(x = x, y = factor(y), num.trees = 25000, importance = "permutation", num.threads = 1)$variable.importance)
} else if (args[1] == "limma") {
  genes <- t(x)
  design <- model.matrix(~ factor(y))
  timed(5, function() eBayes(lmFit(genes, design))$t[, 4])
} else if (args[1] == "rivals") {
  set.seed(1)
  test <- take("test")
  lasso <- suppressWarnings(glmnet::cv.glmnet(x, y, family = "binomial"))
  top <- order(-abs(eBayes(lmFit(t(x), cbind(1, y)))$t[, 2]))[1:50]
  forest <- ranger(x = x[, top], y = factor(y), probability = TRUE, num.threads = 1)
  give("lasso", predict(lasso, test, s = "lambda.min"))
  give("limma", predict(forest, test[, top], num.threads = 1)$predictions[, "1"])
  give("lasso_genes", which(as.vector(coef(lasso, s = "lambda.min"))[-1] != 0) - 1)
  give("limma_genes", top - 1)
}
