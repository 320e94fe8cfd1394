# Writes the reference values beside this script. Run from this folder: Rscript make.R
suppressMessages({library(edgeR); library(e1071); library(glmnet); library(survival); library(ranger); library(metafor)
  library(pROC); library(ROCR); library(riskRegression)})
set.seed(1)
save <- function(table, name) write.table(format(table, digits = 12, trim = TRUE), name, sep = "\t", quote = FALSE, row.names = FALSE)

n <- 24; genes <- 300
samples <- data.frame(sample = sprintf("S%02d", 1:n), status = rep(c("control", "case"), each = n / 2),
                      age = sample(30:80, n), pair = sprintf("P%02d", rep(1:(n / 2), 2)))
case <- samples$status == "case"
effect <- outer(c(rnorm(40), rep(0, genes - 40)), case)
counts <- matrix(rnbinom(genes * n, mu = 2^(runif(genes, 3, 11) + effect) %*% diag(runif(n, 0.5, 2)), size = 8), genes,
                 dimnames = list(sprintf("g%03d", 1:genes), samples$sample))
level <- runif(genes, 4, 12)
logs <- round(8 * (level + effect + matrix(rnorm(genes * n), genes) * 6 / level / sqrt(rchisq(genes, 6)))) / 8
dimnames(logs) <- dimnames(counts)
gappy <- logs
gappy[sample(length(gappy), 150)] <- NA
save(samples, "samples.tsv")
for (name in c("counts", "logs", "gappy")) save(data.frame(gene = rownames(counts), get(name)), paste0(name, ".tsv"))

moderated <- function(y, design, ...) eBayes(lmFit(y, design), ...)$t[, 2]
plain <- model.matrix(~ case)
normalised <- calcNormFactors(DGEList(counts))
save(data.frame(tmm = normalised$samples$norm.factors), "tmm.tsv")
save(data.frame(gene = rownames(counts), plain = moderated(logs, plain), trend = moderated(logs, plain, trend = TRUE),
                age = moderated(logs, model.matrix(~ case + samples$age)), gappy = moderated(gappy, plain),
                paired = moderated(logs, model.matrix(~ case + samples$pair)),
                voom = moderated(voom(normalised, plain), plain)), "limma.tsv")

# Whole-number features, so that the forests meet ties.
x <- matrix(round(rnorm(200 * 8) * 1.5), 200, dimnames = list(NULL, paste0("x", 1:8)))
y <- round(x[, 1] - 0.7 * x[, 2] + 0.4 * x[, 3] + rnorm(200), 3)
time <- ceiling(10 * rexp(200, exp(0.3 * y))); event <- rbinom(200, 1, 0.7)
train <- 1:120
save(data.frame(x, y, time, event), "regression.tsv")
save(data.frame(svr = predict(svm(x[train, ], y[train]), x[-train, ])), "svr.tsv")
cox <- coxph(Surv(time, event) ~ x[, 1:3])
save(data.frame(lasso = as.vector(coef(glmnet(x, y, lambda = 0.1, thresh = 1e-14)))[-1]), "lasso.tsv")
save(data.frame(beta = coef(cox), error = sqrt(diag(vcov(cox))),
                c_index = concordance(Surv(time, event) ~ x[, 1], reverse = TRUE)$concordance), "cox.tsv")
classes <- list(two = factor(y > 0), three = cut(y, c(-Inf, -1, 1, Inf)), regression = y)
runs <- do.call(rbind, lapply(names(classes), function(kind) do.call(rbind, lapply(1:20, function(seed) {
  target <- classes[[kind]]
  forest <- ranger(x = x[train, ], y = target[train], importance = "permutation", seed = seed * 7919, num.threads = 1)
  called <- predict(forest, x[-train, ], seed = seed)$predictions
  error <- if (kind == "regression") mean((called - target[-train])^2) else mean(called != target[-train])
  data.frame(kind, error = round(error, 5), t(round(forest$variable.importance, 5)))
}))))
save(runs, "ranger.tsv")

# The first 60 genes of `gappy`, as three cohorts of eight, the second of which has its effects reversed and doubled.
cohort <- rep(1:3, 8)
pooled <- do.call(rbind, lapply(1:60, function(gene) {
  by_cohort <- do.call(rbind, lapply(1:3, function(k) {
    values <- gappy[gene, cohort == k] - 3 * (k == 2) * effect[gene, cohort == k]
    cases <- na.omit(values[case[cohort == k]]); controls <- na.omit(values[!case[cohort == k]])
    escalc("SMD", m1i = mean(cases), m2i = mean(controls), sd1i = sd(cases), sd2i = sd(controls), n1i = length(cases), n2i = length(controls))
  }))
  fit <- rma(yi, vi, data = by_cohort, method = "DL")
  adjusted <- rma(yi, vi, data = by_cohort, method = "DL", test = "adhoc")
  data.frame(gene = rownames(gappy)[gene], shift = -3 * effect[gene, n], effect = as.vector(fit$beta), se = fit$se, p = fit$pval, i2 = fit$I2 / 100,
             low = adjusted$ci.lb, high = adjusted$ci.ub, next_low = predict(adjusted)$pi.lb, deleted = rstudent(fit)$z[2])
}))
save(pooled, "metafor.tsv")
gaps <- x
gaps[seq(1, length(x), 13)] <- NA
save(data.frame(t(sapply(1:8, function(j) summary(coxph(Surv(time, event) ~ scale(gaps[, j])))$coefficients[, c(1, 3)]))), "cox_by_gene.tsv")

# A score and two covariates, for a time and for two classes. Both times and scores have ties.
clinic <- data.frame(time, event, case = as.numeric(y > 0), score = x[, 1] - 0.5 * x[, 2], age = 60 + 5 * x[, 3],
                     grade = factor(c("low", "mid", "high")[1 + (x[, 4] > -1) + (x[, 4] > 0)], c("low", "mid", "high")))
clinic$age[1:7] <- NA
clinic$probability <- plogis(0.6 * clinic$score + 0.3)
clinic$group <- findInterval(clinic$score, c(-0.7, 0.7))
save(clinic, "clinic.tsv")
complete <- na.omit(clinic)
complete$score <- complete$score / sd(complete$score)
full <- coxph(Surv(time, event) ~ score + age + grade, complete)
drift <- cox.zph(full, terms = FALSE)$table[, "p"]
logistic <- glm(case ~ score + age + grade, binomial, complete, control = list(epsilon = 1e-14))
save(data.frame(hazard = summary(full)$conf.int[, c(1, 3, 4)], hazard_p = summary(full)$coefficients[, 5], drift = head(drift, -1),
                odds = exp(cbind(coef(logistic), confint.default(logistic)))[-1, ], odds_p = summary(logistic)$coefficients[-1, 4]), "adjusted.tsv")
curves <- summary(survfit(Surv(time, event) ~ group, clinic), times = 10)
alone <- coxph(Surv(time, event) ~ score, clinic)
save(data.frame(surviving = curves$surv, low = curves$lower, high = curves$upper, at_risk = curves$n.risk,
                risk = 1 - as.vector(summary(survfit(alone, data.frame(score = c(-2, 0, 2))), times = 10)$surv)), "groups.tsv")
steps <- performance(prediction(clinic$score, clinic$case), "prec", "rec")
calls <- coords(roc(clinic$case, clinic$probability, quiet = TRUE), 0.6, ret = c("sensitivity", "specificity", "ppv", "npv", "tp", "fp"))
save(data.frame(
  cox_chi_square = anova(update(full, . ~ . - score), full)$Chisq[2], drift = tail(drift, 1),
  logistic_chi_square = anova(update(logistic, . ~ . - score), logistic)$Deviance[2],
  log_rank_p = pchisq(survdiff(Surv(time, event) ~ group, clinic)$chisq, 2, lower.tail = FALSE),
  auc = Score(list(clinic$score), Surv(time, event) ~ 1, clinic, times = 10, metrics = "auc", null.model = FALSE)$AUC$score$AUC,
  slope = coef(glm(case ~ qlogis(probability), binomial, clinic))[2],
  intercept = coef(glm(case ~ offset(qlogis(probability)), binomial, clinic)),
  average_precision = sum(diff(steps@x.values[[1]]) * steps@y.values[[1]][-1]),
  calls, net_benefit = (calls$tp - calls$fp * 0.6 / 0.4) / nrow(clinic)), "evidence.tsv")
packages <- c("pROC", "ROCR", "riskRegression", "limma", "edgeR", "e1071", "glmnet", "survival", "ranger", "metafor")
writeLines(c(R.version.string, paste(packages, sapply(packages, function(p) format(packageVersion(p))))), "versions.txt")
