# nlmixr2's FOCEi on the first three fits of pk.sh: one thread, no standard errors, no tables.
# Each model is compiled before it is timed, and starts from values near the answer.
arguments <- commandArgs(trailingOnly = TRUE)
if (!requireNamespace("nlmixr2", quietly = TRUE)) {
  cat("pk.R: skipped, as nlmixr2 is not installed\n")
  quit()
}
suppressMessages(library(nlmixr2))
rxode2::setRxThreads(1)

time_fit <- function(label, model, data) {
  fit <- function(...) {
    control <- foceiControl(covMethod = "", calcTables = FALSE, print = 0, ...)
    suppressMessages(suppressWarnings(nlmixr2(model, data, est = "focei", control = control)))
  }
  invisible(capture.output(fit(maxOuterIterations = 0)))
  invisible(capture.output(time <- system.time(result <- fit())))
  cat(sprintf("nlmixr2: %s (OFV %.2f, CPU time)\t%f\n", label, result$objf,
              time[["user.self"]] + time[["sys.self"]]))
}

phenobarbital <- function() {
  ini({
    log_cl <- log(0.005)
    log_v <- 0
    low <- 0.1
    eta_cl ~ 0.1
    eta_v ~ 0.1
    proportional <- 0.1
  })
  model({
    cl <- exp(log_cl + eta_cl) * WT
    v <- exp(log_v + eta_v) * WT * (1 + low * LOW)
    linCmt() ~ prop(proportional)
  })
}

warfarin <- function() {
  ini({
    log_ka <- 0
    log_cl <- log(0.15)
    log_v <- log(8)
    eta_ka ~ 0.3
    eta_cl ~ 0.1
    eta_v ~ 0.1
    proportional <- 0.1
    additive <- 0.5
  })
  model({
    ka <- exp(log_ka + eta_ka)
    cl <- exp(log_cl + eta_cl)
    v <- exp(log_v + eta_v)
    linCmt() ~ prop(proportional) + add(additive)
  })
}

two_compartments <- function() {
  ini({
    log_cl <- 1.6
    log_v <- 4.5
    log_q <- 1.6
    log_vp <- 4
    eta_cl ~ 0.15
    eta_v ~ 0.15
    eta_q ~ 0.15
    eta_vp ~ 0.15
    proportional <- 0.3
  })
  model({
    cl <- exp(log_cl + eta_cl)
    v <- exp(log_v + eta_v)
    q <- exp(log_q + eta_q)
    vp <- exp(log_vp + eta_vp)
    linCmt() ~ prop(proportional)
  })
}

read_set <- function(folder, name) read.csv(file.path(arguments[folder], name))
time_fit("phenobarbital", phenobarbital,
         transform(read_set(1, "phenobarbital.csv"), LOW = as.numeric(APGR < 5)))
time_fit("warfarin", warfarin, read_set(1, "warfarin.csv")[1:5])
time_fit("two compartments", two_compartments, subset(read_set(2, "bolus_2cpt.csv"), SD == 1))
