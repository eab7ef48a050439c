# The energy distance of CD and seq to real subjects, for docs/generation.md.
# In the build folder: Rscript ../tests/bench/generation_energy.R ../share/data [NHANES_FOLDER]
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
contest <- function(label, data, known = NULL, wanted = NULL) {
  within <- function(ages) if (is.null(ages)) TRUE else data$AGE >= ages[1] & data$AGE <= ages[2]
  targets <- if (is.null(wanted)) list(NULL) else
    list(c("--range", sprintf("AGE=%g:%g", wanted[1], wanted[2])), c("--given", given_file))
  distances <- sapply(1:10, function(seed) {
    set.seed(seed)
    learnt <- sample(seq_len(nrow(data))[within(known)], 939)
    unseen <- setdiff(seq_len(nrow(data))[within(wanted)], learnt)
    real <- data[sample(unseen, min(2000, length(unseen))), ]
    write.csv(data[learnt, ], source_file, row.names = FALSE)
    write.csv(real["AGE"], given_file, row.names = FALSE)
    sapply(targets, function(target) sapply(c("cd", "seq"), function(method) {
      energy(generate(method, nrow(real), seed, target)[names(real)], real)
    }))
  })
  means <- matrix(exp(rowMeans(log(distances))), 2)
  cat("|", label, sprintf("| %.4f | %.4f | %.1f", means[1, 1], means[2, 1], means[1, 1] / means[2, 1]),
      if (is.null(wanted)) "| |\n" else sprintf("| %.1f |\n", means[1, 2] / means[2, 2]))
}

complete <- function(folder, file, columns) na.omit(read.csv(file.path(folder, file))[columns])

if (length(arguments) > 1) {
  adults <- complete(arguments[2], "nhanes_adult.csv", c("AGE", "WT", "SCR", "SEX", "RACE"))
  contest("NHANES adults, within range", adults)
  contest("NHANES adults, under 55 to 55-77", adults, c(0, 54), c(55, 77))
  children <- complete(arguments[2], "nhanes_paed.csv", c("AGE", "SEX", "WT", "HT"))
  contest("NHANES children, within range", children)
  contest("NHANES children, under 6 to 6-10", children, c(0, 5.999), c(6, 10))
  contest("NHANES children, under 12 to 12-18", children, c(0, 11.999), c(12, 18))
  contest("NHANES children, under 14 to 14-18", children, c(0, 13.999), c(14, 18))
}
elderly <- complete(arguments[1], "elderly.csv", c("AGE", "SEX", "SCR", "KAPPA", "LAMBDA"))
contest("`elderly`, within range", elderly)
contest("`elderly`, under 75 to 75-95", elderly, c(0, 74), c(75, 95))
adults <- complete(arguments[1], "adults.csv", c("AGE", "SEX", "WT", "HT"))
contest("`adults`, within range", adults)
contest("`adults`, under 55 to 55-77", adults, c(0, 54), c(55, 77))
children <- complete(arguments[1], "children.csv", c("AGE", "SEX", "WT", "HT"))
contest("`children`, within range", children)
contest("`children`, under 12 to 12-18", children, c(0, 11.999), c(12, 18))
contest("`children`, 6 and over to 2-6", children, c(6, 99), c(2, 6))
