# Makes population.csv, the bundled reference. SOURCES.md has the credits.
# Rscript recipe.R FOLDER > population.csv
# FOLDER holds NHANES's DEMO, BMX, BIOPRO and CBC files of the cycles G to J, as DEMO_G.csv and so on.
library(splines)
folder <- commandArgs(trailingOnly = TRUE)[1]

read_cycle <- function(cycle) {
  wanted <- list(DEMO = c("RIAGENDR", "RIDAGEYR", "RIDEXAGM", "WTMEC2YR", "RIDEXPRG"),
                 BMX = c("BMXWT", "BMXHT", "BMXRECUM"), CBC = c("LBXHGB", "LBXHCT"),
                 BIOPRO = c("LBXSCR", "LBXSAL", "LBXSATSI", "LBXSASSI", "LBXSAPSI", "LBXSTB"))
  Reduce(function(a, b) merge(a, b, all.x = TRUE), lapply(names(wanted), function(file) {
    read.csv(file.path(folder, sprintf("%s_%s.csv", file, cycle)))[c("SEQN", wanted[[file]])]
  }))
}
people <- do.call(rbind, lapply(c("G", "H", "I", "J"), read_cycle))
people <- subset(people, WTMEC2YR > 0 & !RIDEXPRG %in% 1)
# Ages are in completed months or years. All over 79 are coded as 80, and average about 84.
people$age <- with(people, ifelse(!is.na(RIDEXAGM), (RIDEXAGM + 0.5) / 12,
                                  ifelse(RIDAGEYR == 80, 84, RIDAGEYR + 0.5)))
people$sex <- c("M", "F")[people$RIAGENDR]
people$length <- with(people, ifelse(age < 2, BMXRECUM, BMXHT))

# A weighted quantile of y as a natural spline in the root of age, by reweighted least squares.
quantile_curve <- function(age, y, weight, probability, knots) {
  basis <- function(at) cbind(1, ns(sqrt(at), knots = sqrt(knots), Boundary.knots = sqrt(range(age))))
  x <- basis(age)
  fit <- lm.wfit(x, y, weight)
  for (round in 1:60) {
    side <- ifelse(fit$residuals > 0, probability, 1 - probability)
    fit <- lm.wfit(x, y, weight * side / pmax(abs(fit$residuals), 0.03 * sd(y - x %*% fit$coefficients)))
  }
  function(at) drop(basis(at) %*% fit$coefficients)
}

# The median of the logarithm, and smoother curves for its distance to the 5th and 95th centile.
chart <- function(rows, column, knots) {
  rows <- rows[which(rows[[column]] > 0), ]
  y <- log(rows[[column]])
  centre <- quantile_curve(rows$age, y, rows$WTMEC2YR, 0.5, knots)
  sides <- lapply(c(0.05, 0.95), function(probability) {
    quantile_curve(rows$age, y - centre(rows$age), rows$WTMEC2YR, probability,
                   knots[seq(2, length(knots), 2)])
  })
  function(at) exp(centre(at) + cbind(sides[[1]](pmin(at, 90)), 0, sides[[2]](pmin(at, 90))))
}

scores <- function(values, centiles) {
  above <- log(values / centiles[, 2])
  above / abs(log(centiles[cbind(seq_along(above), ifelse(above > 0, 3, 1))] / centiles[, 2]))
}

# Of weight with height, among those near each age.
correlations <- function(rows, weight, height, ages) {
  rows <- rows[!is.na(rows$BMXWT + rows$length), ]
  z <- cbind(scores(rows$BMXWT, weight(rows$age)), scores(rows$length, height(rows$age)))
  sapply(ages, function(at) {
    cov.wt(z, rows$WTMEC2YR * dnorm(sqrt(rows$age), sqrt(min(max(at, 0.25), 84)), 0.15 + sqrt(at) / 20), cor = TRUE)$cor[1, 2]
  })
}

# NHANES has no creatinine under 12. From 3 years the median is the EKFC's Q (Pottel et al. 2021),
# and in infants that of Boer et al. (2010). The spread is the usual 0.67 to 1.33 times Q, as 95%.
young_creatinine <- function(sex, ages) {
  terms <- if (sex == "M") c(3.200, 0.259, -0.543, -0.00763, 0.0000790) else c(3.080, 0.177, -0.223, -0.00596, 0.0000686)
  q <- function(age) exp(drop(cbind(1, age, log(age), age^2, age^3) %*% terms))
  infant <- approx(c(0, 1 / 52, 2 / 52, 1 / 12, 2 / 12, 7 / 12, 3), c(55, 36, 30, 25, 22, 20, q(3)), ages, rule = 2)$y
  outer(ifelse(ages < 3, infant, q(pmax(ages, 3))) / 88.4, c(0.67, 1, 1.33)^(1.645 / 1.96))
}

# WHO Child Growth Standards (2006), at birth.
birth <- list(WT = list(M = c(2.60, 3.35, 4.21), F = c(2.53, 3.23, 4.04)),
              HT = list(M = c(46.8, 49.9, 53.0), F = c(46.1, 49.1, 52.2)))
growth <- c(0.25, 0.5, 1, 2, 4, 7, 10, 12, 14, 16, 19, 25, 40, 55, 68)
blood <- c(3, 8, 12, 15, 18, 25, 45, 65)
serum <- c(14, 16, 19, 25, 45, 65)
quantities <- list(
  WT = list("BMXWT", "kg", growth, 0), HT = list("length", "cm", growth, 0),
  SCR = list("LBXSCR", "mg/dL", serum, 0, 113.12), ALB = list("LBXSAL", "g/dL", serum, 12),
  ALT = list("LBXSATSI", "U/L", serum, 12), AST = list("LBXSASSI", "U/L", serum, 12),
  ALP = list("LBXSAPSI", "U/L", serum, 12), BILI = list("LBXSTB", "mg/dL", serum, 12, 584.66),
  HGB = list("LBXHGB", "g/dL", blood, 1, 16114.5), HCT = list("LBXHCT", "%", blood, 1))
grid <- c(0, 0.02, 0.04, 0.08, 0.12, 0.17, 0.25, 0.33, 0.42, 0.5, 0.625, 0.75, 1, 1.25, 1.5, 2, 2.5,
          3:11, seq(12, 16, 0.5), 17:20, 22, seq(25, 100, 5))

lines_of <- function(name, sex) {
  about <- quantities[[name]]
  rows <- people[people$sex == sex, ]
  ages <- grid[grid >= about[[4]]]
  fitted <- chart(rows, about[[1]], about[[3]])
  centiles <- fitted(ages)
    young <- ages[ages < 12]
  if (name == "SCR") # drawn towards NHANES from 6 years on, so that the two meet at 12
    centiles[ages < 12, ] <- young_creatinine(sex, young) *
      exp(outer(pmax(0, young - 6) / 6, drop(log(fitted(12) / young_creatinine(sex, 12)))))
  # The first month is one group in NHANES, so it is bridged from birth.
  first <- ages < 0.08
  if (name %in% names(birth))
    centiles[first, ] <- outer(1 - ages[first] / 0.08, birth[[name]][[sex]]) + outer(ages[first] / 0.08, drop(fitted(0.08)))
  r <- if (name == "WT") round(correlations(rows, fitted, chart(rows, "length", growth), ages), 2) else NA
  data.frame(quantity = name, unit = about[[2]], sex, age = ages, p5 = signif(centiles[, 1], 4),
             p50 = signif(centiles[, 2], 4), p95 = signif(centiles[, 3], 4), r,
             molar_mass = if (length(about) > 4) about[[5]] else NA)
}

# Millions in each five years of age, in the United States census of 2010. Under 50 it is level.
census <- data.frame(quantity = "people", unit = NA, sex = NA, age = c(0, seq(47.5, 102.5, 5)), p5 = NA,
                     p50 = c(21, 21, 21, 19.7, 16.8, 12.4, 9.3, 7.3, 5.7, 3.6, 1.45, 0.37, 0.05),
                     p95 = NA, r = NA, molar_mass = NA)
charts <- lapply(names(quantities), function(name) rbind(lines_of(name, "F"), lines_of(name, "M")))
write.csv(do.call(rbind, c(charts, list(census))), row.names = FALSE, quote = FALSE, na = "")
