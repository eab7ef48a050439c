# The peers of data.sh. They only read; pkcov's times include its summaries.
path <- commandArgs(trailingOnly = TRUE)[1]

report <- function(label, read) {
    seconds <- min(replicate(3, system.time(read())[["elapsed"]]))
    cat(label, "\t", seconds, "\n", sep = "")
}

report("R read.csv, 1,000,000 rows by 11 columns", function() read.csv(path))
if (requireNamespace("data.table", quietly = TRUE))
        for (threads in 1:2)
        report(paste("R fread, the same, threads:", threads),
               function() data.table::fread(path, nThread = threads))
