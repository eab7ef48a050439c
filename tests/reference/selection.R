# Reproduces tests/select/reference.csv from subjects that are simulated one by one, and prints it in
# the same form. Usage, from the source folder: Rscript tests/reference/selection.R [REPLICATES]
# It fails if a figure is 4 standard errors off.
set.seed(1)
replicates <- as.numeric(c(commandArgs(trailingOnly = TRUE), 100000)[1])
covariate_variance <- 0.045
omega <- 0.045
sigma <- 0.09
priors <- c(0.6, 0.7, 0.8, 0.9, 0.99, 0.999)

# Maximum likelihood for two observations of each subject, with a row for each replicate.
# `likeness` is the covariate's correlation with the true one.
fit <- function(x, first, second, likeness) {
  n <- ncol(x)
  y <- (first + second) / 2
  within <- rowSums((first - second)^2) / 2
  centred <- x - rowMeans(x)
  slope <- rowSums(centred * y) / pmax(rowSums(centred^2), .Machine$double.xmin)
  between <- 2 * rowSums((y - rowMeans(y) - slope * centred)^2)
  pooled <- between < within
  s2 <- ifelse(pooled, (within + between) / (2 * n), within / n)
  l <- ifelse(pooled, s2, between / n)
  error <- (rowMeans(y) - slope * rowMeans(x))^2 + omega + sigma / 2 +
    covariate_variance * (1 + slope^2 - 2 * slope * likeness)
  list(ofv = n * log(s2 * l), iofv = log(s2 * l) + sigma / s2 + 2 * error / l)
}

scenario <- function(subjects, correlation) {
  normal <- function(variance) matrix(rnorm(replicates * subjects, sd = sqrt(variance)), replicates)
  x <- normal(covariate_variance)
  rival <- correlation * x + sqrt(1 - correlation^2) * normal(covariate_variance)
  level <- x + normal(omega)
  first <- level + normal(sigma)
  second <- level + normal(sigma)
  none <- fit(0 * x, first, second, 0)
  true <- fit(x, first, second, 1)
  false <- fit(rival, first, second, correlation)
  pacs <- function(prior) ifelse(true$ofv - 2 * qlogis(prior) < false$ofv, true$iofv, false$iofv)
  values <- c(list(power = none$ofv - true$ofv > qchisq(0.95, 1), discrimination = true$ofv < false$ofv,
                   iofv_true = true$iofv, iofv_false = false$iofv, iofv_sscm = pacs(0.5)),
              setNames(lapply(priors, pacs), paste0("iofv_pacs_right_", priors)),
              setNames(lapply(1 - priors, pacs), paste0("iofv_pacs_wrong_", priors)))
  data.frame(subjects, correlation, quantity = names(values), value = sapply(values, mean),
             se = sapply(values, sd) / sqrt(replicates))
}

grid <- expand.grid(correlation = c(0.5, 0.7, 0.9), subjects = c(12, 25, 100))
ours <- do.call(rbind, Map(scenario, grid$subjects, grid$correlation))
write.csv(ours, row.names = FALSE, quote = FALSE)

both <- merge(ours, read.csv("tests/select/reference.csv"), by = c("subjects", "correlation", "quantity"))
z <- with(both, (value.x - value.y) / (sqrt(se.x^2 + se.y^2) + 1 / replicates))
message(sprintf("%d figures; the furthest is %.1f standard errors off", length(z), max(abs(z))))
stopifnot(nrow(both) == nrow(ours), abs(z) < 4)
