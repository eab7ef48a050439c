# Reproduces tests/generate/reference.csv with mice and MASS, and prints it in the same form.
# Usage, from the source folder: Rscript tests/reference/generation.R [COHORT.csv]
# Without the NHANES cohort it does the volunteers only. It fails if a mean is 4 standard errors off.
set.seed(1)
runs <- 300

statistics <- function(subjects) {
  numbers <- Filter(is.numeric, subjects)
  summaries <- sapply(numbers, function(x) c(mean = mean(x), sd = sd(x), median = median(x), range = diff(range(x))))
  pairs <- combn(names(numbers), 2)
  shares <- unlist(lapply(Filter(is.factor, subjects), function(x) table(x) / length(x)))
  c(setNames(c(summaries), paste(rep(names(numbers), each = 4), rownames(summaries))),
    setNames(cov(numbers)[t(pairs)], paste0(pairs[1, ], ":", pairs[2, ], " covariance")),
    setNames(shares, paste(sub(".", "=", names(shares), fixed = TRUE), "proportion")))
}

# From the log-normal of the source, truncated to the limits.
ages_within <- function(source, n, limits) {
  centre <- mean(log(source$AGE))
  spread <- sd(log(source$AGE))
  qlnorm(runif(n, plnorm(limits[1], centre, spread), plnorm(limits[2], centre, spread)), centre, spread)
}

cd <- function(source, n, limits) {
  blank <- source[rep(NA_integer_, n), ]
  if (!is.null(limits)) blank$AGE <- ages_within(source, n, limits)
  filled <- mice::mice(rbind(source, blank), m = 1, printFlag = FALSE)
  mice::complete(filled)[-seq_len(nrow(source)), ]
}

mvnd <- function(source, n, limits) {
  z <- sapply(source, function(x) if (is.factor(x)) as.integer(x) else log(x))
  drawn <- MASS::mvrnorm(n, colMeans(z), cov(z))
  # Moving the age along its regression leaves the others conditional on the new one.
  if (!is.null(limits))
    drawn <- drawn + outer(log(ages_within(source, n, limits)) - drawn[, "AGE"], cov(z)["AGE", ] / var(z[, "AGE"]))
  as.data.frame(lapply(setNames(nm = names(source)), function(name) {
    x <- source[[name]]
    if (!is.factor(x)) return(exp(drawn[, name]))
    cuts <- qnorm(head(cumsum(table(x)), -1) / length(x), mean(z[, name]), sd(z[, name]))
    factor(levels(x)[findInterval(drawn[, name], cuts) + 1], levels(x))
  }))
}

case <- function(name, source, n = nrow(source), limits = NULL) {
  do.call(rbind, lapply(c("cd", "mvnd"), function(method) {
    values <- replicate(runs, statistics(match.fun(method)(source, n, limits)))
    data.frame(case = name, method, covariate = sub(" .*", "", rownames(values)),
               statistic = sub(".* ", "", rownames(values)), mean = rowMeans(values), sd = apply(values, 1, sd))
  }))
}

read <- function(path, columns) read.csv(path, stringsAsFactors = TRUE)[columns]
ours <- case("volunteers", read("share/data/volunteers.csv", c("AGE", "SEX", "WT", "HT")))
for (path in commandArgs(trailingOnly = TRUE)) {
  cohort <- read(path, c("AGE", "WT", "SCR", "SEX", "RACE"))
  ours <- rbind(ours, case("cohort", cohort), case("cohort-older", cohort[cohort$AGE < 55, ], nrow(cohort), c(55, 77)))
}
write.csv(ours, row.names = FALSE, quote = FALSE)

both <- merge(ours, read.csv("tests/generate/reference.csv"), by = c("case", "method", "covariate", "statistic"))
z <- with(both, (mean.x - mean.y) / (sqrt((sd.x^2 + sd.y^2) / runs) + 1e-9))
message(sprintf("%d figures; the furthest is %.1f standard errors off", length(z), max(abs(z))))
stopifnot(nrow(both) == nrow(ours), abs(z) < 4)
