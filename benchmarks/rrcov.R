# Serves fits to peers.py, so that R starts once and its start is never timed.
# A request is a line: function, rows, columns, rank, and a file of doubles in row order.
# A reply is a line: the seconds taken, the variances, then the axes; or "failed" and why.
suppressPackageStartupMessages(library(rrcov))

serve <- function(request) {
  size <- as.integer(request[2:4])
  X <- matrix(readBin(request[5], "double", size[1] * size[2]), size[1], byrow = TRUE)
  set.seed(0)
  start <- Sys.time()
  fit <- suppressWarnings(match.fun(request[1])(X, k = size[3]))
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  if (fit@k < size[3]) stop("too few components")
  sprintf("%.17g", c(seconds, getEigenvalues(fit), getLoadings(fit)))
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  capture.output(reply <- tryCatch(
    serve(strsplit(line, "\t")[[1]]),
    error = function(e) c("failed", gsub("\n", " ", conditionMessage(e)))
  ))
  cat(reply, "\n")
  flush(stdout())
}
