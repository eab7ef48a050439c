# nlmixr2's FOCEi on the nonlinear models of ode.sh, from the same values: one thread, no standard
# errors, and each model compiled before it is timed. The argument is the folder of the data.
folder <- commandArgs(trailingOnly = TRUE)[1]
if (!requireNamespace("nlmixr2", quietly = TRUE)) {
  cat("ode.R: skipped, as nlmixr2 is not installed\n")
  quit()
}
suppressMessages(library(nlmixr2))
rxode2::setRxThreads(1)

saturable <- function() {
  ini({
    log_ka <- log(1.5); log_v <- log(25); log_vm <- log(10); log_km <- log(3); b <- c(0, 0.2)
    eta_ka ~ 0.1; eta_v ~ 0.1; eta_vm ~ 0.1
  })
  model({
    ka <- exp(log_ka + eta_ka); v <- exp(log_v + eta_v); vm <- exp(log_vm + eta_vm); km <- exp(log_km)
    level <- central / v
    d / dt(depot) <- -ka * depot
    d / dt(central) <- ka * depot - vm * level / (km + level)
    level ~ prop(b)
  })
}

turnover <- function() {
  ini({
    log_ka <- log(1.5); log_v <- log(25); log_r0 <- log(80); log_kout <- log(0.3); log_c50 <- 0
    b <- c(0, 0.2)
    eta_ka ~ 0.1; eta_v ~ 0.1; eta_r0 ~ 0.1
  })
  model({
    ka <- exp(log_ka + eta_ka); v <- exp(log_v + eta_v); r0 <- exp(log_r0 + eta_r0)
    kout <- exp(log_kout); c50 <- exp(log_c50)
    level <- central / v
    d / dt(depot) <- -ka * depot
    d / dt(central) <- ka * depot - 3 * level
    d / dt(effect) <- kout * (r0 * (1 - level / (c50 + level)) - effect)
    effect(0) <- r0
    response <- effect
    response ~ prop(b)
  })
}

for (name in c("saturable", "turnover")) {
  data <- read.csv(file.path(folder, paste0(name, ".csv")))
  fit <- function(...) {
    control <- foceiControl(covMethod = "", calcTables = FALSE, print = 0, ...)
    suppressMessages(suppressWarnings(nlmixr2(get(name), data, est = "focei", control = control)))
  }
  invisible(capture.output(fit(maxOuterIterations = 0)))
  invisible(capture.output(time <- system.time(result <- fit())))
  cat(sprintf("nlmixr2: %s (OFV %.2f, CPU time)\t%f\n", name, result$objf,
              time[["user.self"]] + time[["sys.self"]]))
}
