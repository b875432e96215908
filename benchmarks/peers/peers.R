# Time rpart or ranger on the tables in a folder, and leave the figures and predictions there.
suppressMessages({
  library(jsonlite)
  library(rpart)
  library(ranger)
})
setwd(commandArgs(TRUE)[1])
job <- read_json("job.json", simplifyVector = TRUE)

read_numbers <- function(name) readBin(name, "double", file.size(name) / 8)
read_features <- function(name) {
  x <- as.data.frame(matrix(read_numbers(name), ncol = job$columns, byrow = TRUE))
  for (j in seq_along(job$categories)) {
    column <- job$categories[j] + 1
    x[[column]] <- factor(x[[column]], 0:job$highest[j])
  }
  x
}
x <- read_features("x")
y <- read_numbers("y")
exposure <- read_numbers("exposure")
test <- read_features("test")

fit_rpart <- function() {
  control <- rpart.control(
    maxdepth = job$max_depth, minsplit = job$min_samples_split, minbucket = job$min_samples_leaf,
    cp = 0, xval = 0, maxcompete = 0, maxsurrogate = 0
  )
  lapply(seq_len(job$trees), function(tree) {
    rows <- sample.int(length(y), round(job$fraction * length(y)), replace = TRUE)
    bag <- list2DF(lapply(x, `[`, rows))
    poisson <- job$family == "poisson"
    bag$response <- if (poisson) cbind(exposure[rows], y[rows] * exposure[rows]) else y[rows]
    rpart(response ~ ., bag, method = if (poisson) "poisson" else "anova", control = control, y = FALSE)
  })
}
predict_rpart <- function(bag) Reduce(`+`, lapply(bag, predict, test)) / length(bag)

fit_ranger <- function() {
  ranger(
    x = x, y = y, num.trees = job$trees, mtry = job$columns, sample.fraction = job$fraction,
    max.depth = if (is.null(job$max_depth)) 0 else job$max_depth,
    min.node.size = max(job$min_samples_split, 2 * job$min_samples_leaf) - 1,
    respect.unordered.factors = "order", oob.error = FALSE, num.threads = 1, verbose = FALSE
  )
}
predict_ranger <- function(bag) predict(bag, test, num.threads = 1, verbose = FALSE)$predictions

# As in measure.py: a quick call is repeated, and the first of its runs is left out.
timed <- function(call) {
  now <- function() sum(proc.time()[1:2])
  start <- now()
  value <- call()
  first <- now() - start
  if (first > job$long_enough) return(list(value = value, seconds = first))
  start <- now()
  runs <- 0
  while (now() - start < job$long_enough) {
    call()
    runs <- runs + 1
  }
  list(value = value, seconds = (now() - start) / runs)
}
megabytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

set.seed(job$seed)
invisible(gc())
cat("5", file = "/proc/self/clear_refs") # forget the peak so far
before <- megabytes("VmRSS")
peak <- NULL
fit <- timed(function() {
  bag <- get(paste0("fit_", job$peer))()
  if (is.null(peak)) peak <<- megabytes("VmHWM") - before
  bag
})
predicted <- timed(function() get(paste0("predict_", job$peer))(fit$value))
writeBin(as.numeric(predicted$value), "predicted")
write_json(c(fit$seconds, predicted$seconds, peak), "figures.json", digits = NA)
