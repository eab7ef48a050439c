# Reproduces tests/pk/data/steady.csv, a synthetic study, and tests/pk/methods.csv, R's answers on it.
# Usage, from the source folder: Rscript tests/reference/covariates.R FOLDER, which writes both there.
# At steady state log C = -log CL + eps, so with two samples each, every method is a regression of
# the subjects' means. The trial with a falling curve is fitted by nlme.
suppressMessages({
  library(gam)
  library(glmnet)
  library(nlme)
})
set.seed(1)
folder <- commandArgs(trailingOnly = TRUE)[1]
n <- 60
x <- matrix(rnorm(5 * n), n, dimnames = list(NULL, paste0("X", 1:5)))
x[, 2] <- 0.7 * x[, 1] + sqrt(0.51) * x[, 2]
x[, 4] <- 10 * x[, 4] + 50
x <- round(x, 3)
log_cl <- 0.2 * x[, 1] - 0.08 * x[, 3] + 0.07 * x[, 3]^2 + 0.006 * (x[, 4] - 50) + rnorm(n, 0, 0.2)
dv <- signif(exp(-log_cl + matrix(rnorm(2 * n, 0, 0.15), n)), 6)
rows <- do.call(rbind, lapply(1:n, function(i) {
  data.frame(ID = i, TIME = 0:2, AMT = c(24, 0, 0), RATE = c(1, 0, 0), SS = c(1, 0, 0),
             II = c(24, 0, 0), DV = c(NA, dv[i, ]), x[rep(i, 3), ])
}))
write.csv(rows, file.path(folder, "steady.csv"), quote = FALSE, row.names = FALSE, na = ".")
d <- data.frame(y = -rowMeans(log(dv)), x)
answers <- NULL
answer <- function(method, key, value) {
  answers <<- rbind(answers, data.frame(method, key, value = signif(unname(value), 7)))
}

full <- summary(lm(y ~ ., d))$coefficients[-1, ]
answer("frem", colnames(x), full[, 1])
answer("frem-se", colnames(x), full[, 2] * sqrt((n - 6) / n))

spreads <- apply(x, 2, function(v) sqrt(mean((v - mean(v))^2)))
z <- scale(x, scale = spreads)
lambdas <- max(abs(crossprod(z, d$y))) / n * 1e-3^(0:49 / 49)
path <- cv.glmnet(z, d$y, lambda = lambdas, foldid = 1 + (1:n - 1) %% 5, standardize = FALSE,
                  thresh = 1e-14)
for (k in c(5, 15, 25)) answer(paste0("lasso-", k), colnames(x), path$glmnet.fit$beta[, k + 1] / spreads)
answer("lasso", colnames(x), coef(path, s = "lambda.min")[-1] / spreads)

scope <- lapply(colnames(x), function(v) as.formula(sprintf("~ 1 + %s + ns(%s, df = 2)", v, v)))
stepped <- attr(terms(step.Gam(gam(y ~ 1, data = d), scope, trace = FALSE)), "term.labels")
for (v in colnames(x)) {
  straight <- lm(reformulate(c(grep(v, stepped, value = TRUE, invert = TRUE), v), "y"), d)
  answer("gam", v, as.numeric(any(grepl(v, stepped))))
  answer("gam-t", v, summary(straight)$coefficients[v, 3])
}

subsets <- lapply(0:31, function(bits) colnames(x)[bitwAnd(bits, 2^(0:4)) > 0])
sbc <- sapply(subsets, function(s) {
  n * log(deviance(lm(reformulate(c("1", s), "y"), d))) + length(s) * log(2 * n)
})
for (i in order(sbc)[1:5]) answer("wald", paste0("CL:", subsets[[i]], collapse = " "), sbc[i] - min(sbc))

# A bolus of 100 into V 10, with CL 1 and an effect of 0.15 from X1, resampled from the study.
shows <- function(subjects, effect) {
  trial <- data.frame(id = rep(1:subjects, each = 3), time = c(1, 4, 12),
                      x = rep(sample(x[, 1], subjects, TRUE), each = 3))
  cl <- exp(effect * trial$x + rnorm(subjects, 0, 0.3)[trial$id])
  v <- 10 * exp(rnorm(subjects, 0, 0.2)[trial$id])
  trial$y <- log(100 / v) - cl / v * trial$time + rnorm(nrow(trial), 0, 0.1)
  fit <- function(fixed, start) {
    nlme(y ~ log(100) - lv - exp(lcl - lv) * time, trial, fixed = fixed, start = start,
         random = pdDiag(lcl + lv ~ 1), groups = ~id, control = list(returnObject = TRUE))
  }
  gain <- 2 * (logLik(fit(list(lcl ~ x, lv ~ 1), c(0, effect, log(10)))) -
                 logLik(fit(list(lcl ~ 1, lv ~ 1), c(0, log(10)))))
  gain > qchisq(0.95, 1)
}
for (effect in c(0.15, 0)) {
  shown <- replicate(2000, tryCatch(suppressWarnings(shows(25, effect)), error = function(e) NA))
  answer("design", paste0(c("shown-", "trials-"), effect), c(mean(shown, na.rm = TRUE), sum(!is.na(shown))))
}
write.csv(answers, file.path(folder, "methods.csv"), quote = FALSE, row.names = FALSE)
