# The peers of generate and compare. Usage: Rscript generation.R COHORT.csv FOLDER
arguments <- commandArgs(trailingOnly = TRUE)
cohort <- read.csv(arguments[1], stringsAsFactors = TRUE)[c("AGE", "WT", "SCR", "SEX", "RACE")]
numbers <- c("AGE", "WT", "SCR")
categories <- c("SEX", "RACE")
n <- nrow(cohort)

report <- function(label, work) {
  cat(label, "\t", system.time(work)[["elapsed"]], "\n", sep = "")
}

# The paper's statistics, from a matrix of numbers and the levels' codes.
statistics <- function(x, codes) {
  c(colMeans(x), apply(x, 2, function(v) c(sd(v), median(v), diff(range(v)))), cov(x),
    unlist(lapply(categories, function(k) tabulate(codes[, k], nlevels(cohort[[k]])) / nrow(x))))
}
x <- as.matrix(cohort[numbers])
codes <- sapply(cohort[categories], as.integer)

score <- function(simulated) {
  errors <- 100 * (simulated / statistics(x, codes) - 1)
  cbind(rowMeans(errors), sqrt(rowMeans(errors^2)))
}

bootstrap <- function() {
  rows <- sample.int(n, replace = TRUE)
  statistics(x[rows, ], codes[rows, ])
}

modelled <- cbind(log(x), codes)
centre <- colMeans(modelled)
spread <- cov(modelled)
cuts <- lapply(cohort[categories], function(v) {
  mean(as.integer(v)) + sd(as.integer(v)) * qnorm(head(cumsum(table(v)) / n, -1))
})

normal <- function() {
  z <- MASS::mvrnorm(n, centre, spread)
  statistics(exp(z[, numbers]), sapply(categories, function(k) findInterval(z[, k], cuts[[k]]) + 1))
}

conditional <- function(subjects, replicates) {
  blank <- cohort[rep(NA_integer_, subjects), ]
  filled <- mice::mice(rbind(cohort, blank), m = replicates, printFlag = FALSE)
  lapply(seq_len(replicates), function(r) mice::complete(filled, r)[-seq_len(n), ])
}

report("R: BS, 1,000 replicates, scored", score(replicate(1000, bootstrap())))
if (requireNamespace("MASS", quietly = TRUE))
  report("R and MASS: MVND, 1,000 replicates, scored", score(replicate(1000, normal())))
if (requireNamespace("mice", quietly = TRUE)) {
  report("mice: CD, 30 replicates", conditional(n, 30))
  report("mice: CD, 200,000 subjects, written",
         write.csv(conditional(200000, 1)[[1]], file.path(arguments[2], "mice.csv")))
}
