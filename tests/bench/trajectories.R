# How well virtual courses keep those of survival's pbcseq, for docs/beyond.md.
# In the build folder: Rscript ../tests/bench/trajectories.R
times <- c(0, 182, 365, 730)
markers <- c("bili", "albumin", "ast", "protime", "platelet")
real <- survival::pbcseq[c("id", "day", "age", "sex", markers)]
source_file <- tempfile(fileext = ".csv")
write.csv(real, source_file, row.names = FALSE)

# Logarithms by subject, marker and time: of the nearest visit within 90 days.
spread <- function(data, id, time) do.call(cbind, lapply(markers, function(marker) sapply(times, function(at) {
  near <- data[order(abs(data[[time]] - at)), ]
  near <- near[abs(near[[time]] - at) <= 90, ]
  log(near[[marker]][match(unique(data[[id]]), near[[id]])])
})))

seen <- spread(real, "id", "day")
same_marker <- kronecker(diag(length(markers)), 1 - diag(length(times))) == 1
for (method in c("bs", "mvnd", "cd", "seq", "copula")) {
  words <- c("generate", source_file, "--method", method, "--subjects 5000 --times", paste(times, collapse = ","))
  virtual <- spread(read.csv(text = system2("./pkcov", words, stdout = TRUE, stderr = FALSE)), "ID", "TIME")
  sds <- apply(seen, 2, sd, na.rm = TRUE)
  gaps <- list((colMeans(virtual) - colMeans(seen, na.rm = TRUE)) / sds, apply(virtual, 2, sd) / sds - 1,
               (cor(virtual) - cor(seen, use = "pairwise"))[same_marker])
  cat("|", method, sapply(gaps, function(gap) sprintf("| %.2f (%.2f)", mean(abs(gap)), max(abs(gap)))), "|\n")
}
