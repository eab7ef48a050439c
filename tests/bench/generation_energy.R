# The energy distance of CD and seq to real subjects, for docs/beyond.md.
# In the build folder: Rscript ../tests/bench/generation_energy.R ../share/data
arguments <- commandArgs(trailingOnly = TRUE)
source_file <- tempfile(fileext = ".csv")
given_file <- tempfile(fileext = ".csv")

# The unbiased estimate, which is 0 on average for a perfect method.
energy <- function(virtual, real) {
  encode <- function(d) do.call(cbind, lapply(names(real), function(name) {
    if (is.numeric(real[[name]])) (d[[name]] - mean(real[[name]])) / sd(real[[name]])
    else outer(d[[name]], unique(c(virtual[[name]], real[[name]])), "==") + 0
  }))
  x <- encode(virtual)
  y <- encode(real)
  squares <- tcrossprod(cbind(-2 * x, rowSums(x^2), 1), cbind(y, 1, rowSums(y^2)))
  max(2e-4, 2 * mean(sqrt(abs(squares))) - mean(dist(x)) - mean(dist(y)))
}

# One of two replicates: a lone population of seq is balanced, which would flatter it here.
generate <- function(method, subjects, seed, target) {
  words <- c("generate", source_file, "--method", method, "--subjects", subjects, "--replicates", 2,
             "--seed", seed, target)
  head(read.csv(text = system2("./pkcov", words, stdout = TRUE, stderr = FALSE)), subjects)
}

# `known` are the ages to learn from and `wanted` those to predict; without them, all.
# Returns CD's distance over seq's, with the real ages given.
contest <- function(label, data, known = NULL, wanted = NULL) {
  within <- function(ages) if (is.null(ages)) TRUE else data$AGE >= ages[1] & data$AGE <= ages[2]
  targets <- if (is.null(wanted)) list(NULL) else
    list(c("--given", given_file), c("--range", sprintf("AGE=%g:%g", wanted[1], wanted[2])))
  some <- function(rows, most) rows[sample(length(rows), min(most, length(rows)))]
  distances <- sapply(1:10, function(seed) {
    set.seed(seed)
    learnt <- some(seq_len(nrow(data))[within(known)], 939)
    real <- data[some(setdiff(seq_len(nrow(data))[within(wanted)], learnt), 2000), ]
    write.csv(data[learnt, ], source_file, row.names = FALSE)
    write.csv(real["AGE"], given_file, row.names = FALSE)
    sapply(targets, function(target) sapply(c("cd", "seq"), function(method) {
      # A method that refuses, or leaves a column out, has no distance.
      tryCatch(suppressWarnings(energy(generate(method, nrow(real), seed, target)[names(real)], real)),
               error = function(e) NA)
    }))
  })
  means <- matrix(exp(rowMeans(log(distances))), 2)
  ratios <- means[1, ] / means[2, ]
  cat("|", label, sprintf("| %.4f | %.4f | %.1f", means[1, 1], means[2, 1], ratios[1]),
      if (is.null(wanted)) "| |\n" else sprintf("| %.1f |\n", ratios[2]))
  invisible(ratios)
}

summarise <- function(label, ...) {
  means <- exp(rowMeans(log(cbind(...))))
  cat(sprintf("| **%s** | | | **%.1f** | **%.1f** |\n", label, means[1], means[2]))
}

bundled <- function(name, columns) na.omit(read.csv(file.path(arguments[1], paste0(name, ".csv")))[columns])
children <- bundled("children", c("AGE", "SEX", "WT", "HT"))
adults <- bundled("adults", c("AGE", "SEX", "WT", "HT"))
elderly <- bundled("elderly", c("AGE", "SEX", "SCR", "KAPPA", "LAMBDA"))
contest("`children`, within range", children)
contest("`adults`, within range", adults)
contest("`elderly`, within range", elderly)
summarise("Growth, geometric mean",
          contest("`children`, under 2 to 2-3.9", children, c(0, 1.999), c(2, 3.9)),
          contest("`children`, under 6 to 6-10", children, c(0, 5.999), c(6, 10)),
          contest("`children`, under 12 to 12-18", children, c(0, 11.999), c(12, 18)),
          contest("`children`, under 14 to 14-18", children, c(0, 13.999), c(14, 18)),
          contest("`children`, under 16 to 16-21", children, c(0, 15.999), c(16, 21)),
          contest("`children`, 12 and over to 6-12", children, c(12, 99), c(6, 11.999)),
          contest("`children`, 6 and over to 2-6", children, c(6, 99), c(2, 5.999)))
contest("`children`, 18 and over to 2-12", children, c(18, 99), c(2, 12))
contest("`adults`, under 55 to 55-77", adults, c(0, 54), c(55, 77))
contest("`adults`, under 70 to 70-95", adults, c(0, 69), c(70, 95))
contest("`elderly`, under 65 to 65-78", elderly, c(0, 64), c(65, 78))
contest("`elderly`, under 75 to 75-95", elderly, c(0, 74), c(75, 95))

# These played no part in the method's design.
boys <- with(mice::boys, na.omit(data.frame(AGE = age, SEX = "M", WT = wgt, HT = hgt)))
survey <- with(mice::selfreport, na.omit(data.frame(AGE = age, SEX = substr(sex, 1, 1), WT = wm, HT = hm)))
summarise("Growth, geometric mean",
          contest("Dutch boys, under 6 to 6-11", boys, c(0, 5.999), c(6, 11)),
          contest("Dutch boys, under 12 to 12-18", boys, c(0, 11.999), c(12, 18)),
          contest("Dutch boys, under 14 to 14-21", boys, c(0, 13.999), c(14, 21)),
          contest("Dutch boys, 12 and over to 6-12", boys, c(12, 99), c(6, 11.999)),
          contest("Dutch boys, 6 and over to 2-6", boys, c(6, 99), c(2, 5.999)),
          contest("Dutch boys, 2 and over to under 2", boys, c(2, 99), c(0.04, 1.999)))
contest("Dutch boys, 18 and over to 2-12", boys, c(18, 99), c(2, 12))
contest("Dutch adults, under 50 to 50-65", survey, c(0, 49), c(50, 65))
contest("Dutch adults, 40 and over to 18-39", survey, c(40, 99), c(18, 39))
