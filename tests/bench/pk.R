# nlmixr2's FOCEi on the reference fits of pk.sh: one thread, no standard errors, no tables.
# Each model is compiled before it is timed, and starts from round values near the answer.
# Arguments: the folders of the bundled, the simulated and other people's data; then any cases.
arguments <- commandArgs(trailingOnly = TRUE)
if (!requireNamespace("nlmixr2", quietly = TRUE)) {
  cat("pk.R: skipped, as nlmixr2 is not installed\n")
  quit()
}
suppressMessages(library(nlmixr2))
rxode2::setRxThreads(1)

# `typical` and `effects` are named by parameter; `others` holds coefficients and residual SDs.
model_of <- function(typical, others, error, effects = c(), etas = names(typical), block = FALSE,
                     kinetics = paste("linCmt() ~", error)) {
  name <- names(typical)
  factor <- ifelse(name %in% names(effects), paste("*", effects[name]), "")
  starts <- c(sprintf("log_%s <- %g", name, log(typical)),
              sprintf(ifelse(names(others) %in% c("a", "b"), "%s <- c(0, %g)", "%s <- %g"),
                      names(others), others),
              if (block) "eta_cl + eta_v ~ c(0.1, 0.03, 0.1)",
              sprintf("eta_%s ~ 0.1", setdiff(etas, if (block) c("cl", "v"))))
  lines <- sprintf("%s <- exp(log_%s %s) %s", name, name,
                   ifelse(name %in% etas, paste0("+ eta_", name), ""), factor)
  eval(str2lang(sprintf("function() { ini({%s}); model({%s}) }", paste(starts, collapse = "\n"),
                        paste(c(lines, kinetics), collapse = "\n"))))
}

time_fit <- function(label, data, ...) {
  if (length(arguments) > 3 && !label %in% arguments) return(invisible())
  model <- model_of(...)
  fit <- function(...) {
    control <- foceiControl(covMethod = "", calcTables = FALSE, print = 0, ...)
    suppressMessages(suppressWarnings(nlmixr2(model, data, est = "focei", control = control)))
  }
  invisible(capture.output(fit(maxOuterIterations = 0)))
  invisible(capture.output(time <- system.time(result <- fit())))
  cat(sprintf("nlmixr2: %s (OFV %.2f, CPU time)\t%f\n", label, result$objf,
              time[["user.self"]] + time[["sys.self"]]))
  flush(stdout())
}

read_set <- function(folder, name, ...) read.csv(file.path(arguments[folder], name), ...)

pheno <- transform(read_set(1, "phenobarbital.csv"), LOW = as.numeric(APGR < 5))
neonate <- c(cl = 0.005, v = 1.3)
time_fit("pheno_base", pheno, neonate, c(b = 0.1), "prop(b)")
time_fit("pheno_block", pheno, neonate, c(b = 0.1), "prop(b)", block = TRUE)
time_fit("pheno_block_expwt", pheno, neonate, c(t1 = 0.5, b = 0.1), "prop(b)",
         c(cl = "exp(t1 * (WT - 1.3))"), block = TRUE)
time_fit("pheno_final", pheno, c(cl = 0.005, v = 1), c(t1 = 0.1, b = 0.1), "prop(b)",
         c(cl = "WT", v = "WT * (1 + t1 * LOW)"))
time_fit("pheno_scm_base", pheno, neonate, c(a = 3), "add(a)")
time_fit("pheno_scm_final", pheno, neonate, c(t1 = 0.5, t2 = 0.5, a = 3), "add(a)",
         c(cl = "(1 + t1 * (WT - 1.3))", v = "(1 + t2 * (WT - 1.3))"))
time_fit("warfarin", read_set(1, "warfarin.csv")[1:5], c(ka = 1, cl = 0.15, v = 8),
         c(a = 0.5, b = 0.1), "add(a) + prop(b)")

if (dir.exists(arguments[3])) {
  bauer <- function(name) read_set(3, name, skip = 1, na.strings = ".")[-1]
  time_fit("bauer402", bauer("bauer402.csv"), c(cl = 4, v = 10, q = 10, vp = 30), c(b = 0.1),
           "prop(b)")
  time_fit("bauer504", bauer("bauer501.csv"), c(cl = 3, v = 30),
           c(t1 = 0.75, t2 = 1, t3 = -0.3, t4 = 0.1, t5 = -0.1, t6 = -0.1, b = 0.2), "prop(b)",
           c(cl = "(WT / 70)^t1 * (AGE / 50)^t3 * (1 + t5 * SEX)",
             v = "(WT / 70)^t2 * (AGE / 50)^t4 * (1 + t6 * SEX)"), block = TRUE)
  items <- c("ID", "TIME", "DV", "AMT", "SS", "II", "EVID", "WT")
  time_fit("mox_lag", read_set(3, "mox_xpose.csv")[c(items, "CLCR")],
           c(ka = 4, cl = 25, v = 1.3, delay = 0.2), c(t1 = 0.005, a = 0.01, b = 0.2),
           effects = c(cl = "(1 + t1 * (CLCR - 65))", v = "WT"), etas = c("ka", "cl", "v"),
           kinetics = c("alag(depot) <- delay", "linCmt() ~ add(a) + prop(b) + combined1()"))
  time_fit("mox_ss_reset", read_set(3, "mox_resmod.txt", sep = "")[items],
           c(ka = 2, cl = 25, v = 100), c(b = 0.3), "prop(b)", block = TRUE)
}

two <- c(cl = 4, v = 70, q = 4, vp = 50)
time_fit("oral_1cpt_sd", subset(read_set(2, "oral_1cpt.csv"), SD == 1), c(ka = 1, cl = 4, v = 70),
         c(b = 0.2), "prop(b)")
time_fit("bolus_2cpt_sd", subset(read_set(2, "bolus_2cpt.csv"), SD == 1), two, c(b = 0.2),
         "prop(b)")
time_fit("infusion_2cpt_all", read_set(2, "infusion_2cpt.csv"), two, c(b = 0.2), "prop(b)")
