# The default selection study: 3 sizes, 3 correlations, 7 priors, 10,000 replicates.
set.seed(1)
replicates <- 10000
sizes <- c(12, 25, 100)
correlations <- c(0.5, 0.7, 0.9)
priors <- c(0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 0.999)

# A row for each replicate. `likeness` is the covariate's correlation with the true one.
fit <- function(x, y, ssw, likeness) {
  n <- ncol(y)
  x_mean <- rowMeans(x)
  y_mean <- rowMeans(y)
  sxy <- rowSums(x * y) - n * x_mean * y_mean
  slope <- sxy / (rowSums(x * x) - n * x_mean^2)
  rss <- rowSums(y * y) - n * y_mean^2 - slope * sxy
  s2 <- ssw / n
  l <- 2 * rss / n
  pooled <- l < s2
  s2[pooled] <- l[pooled] <- ((ssw + 2 * rss) / (2 * n))[pooled]
  error <- (y_mean - slope * x_mean)^2 + 0.09 + 0.045 * (1 + slope^2 - 2 * slope * likeness)
  list(ofv = n * log(s2 * l), iofv = log(s2 * l) + 0.09 / s2 + 2 * error / l)
}

scenario <- function(n, correlation) {
  normal <- function(variance) matrix(rnorm(replicates * n, sd = sqrt(variance)), replicates)
  a <- normal(0.045)
  b <- correlation * a + sqrt(1 - correlation^2) * normal(0.045)
  y <- a + normal(0.045 + 0.09 / 2)
  ssw <- 0.09 * rchisq(replicates, n)
  true <- fit(a, y, ssw, 1)
  false <- fit(b, y, ssw, correlation)
  bonuses <- 2 * log(priors / (1 - priors))
  sapply(c(bonuses, -bonuses), function(bonus) mean(ifelse(true$ofv - bonus < false$ofv, true$iofv, false$iofv)))
}

seconds <- min(replicate(3, system.time(for (n in sizes) for (r in correlations) scenario(n, r))[["elapsed"]]))
cat("R, vectorised closed form, 10000 replicates (without `average`)\t", seconds, "\n", sep = "")

if (requireNamespace("lme4", quietly = TRUE)) {
  timed <- 10
  one_replicate <- function(n) {
    a <- rnorm(n, sd = sqrt(0.045))
    data <- data.frame(id = rep(seq_len(n), 2), a = a, b = 0.7 * a + rnorm(n, sd = 0.15))
    data$y <- data$a + rnorm(n, sd = sqrt(0.045)) + rnorm(2 * n, sd = 0.3)
    for (model in c(y ~ (1 | id), y ~ a + (1 | id), y ~ b + (1 | id)))
      suppressMessages(lme4::lmer(model, data, REML = FALSE))
  }
  one_replicate(12)
  seconds <- system.time(for (n in rep(sizes, timed)) one_replicate(n))[["elapsed"]]
  cat("lme4, 10000 replicates, scaled up from ", timed, "\t", seconds * length(correlations) * replicates / timed, "\n", sep = "")
}
