# Generate Poisson tables, fit rpart to them, and store both:  Rscript tests/tree/rpart/regenerate.R
#
# Continuous exposures and large leaves keep the tables free of ties.
library(rpart)
library(jsonlite)

make_table <- function(rows) {
  table <- data.frame(
    age = sample(18:40, rows, TRUE),
    power = round(runif(rows), 4),
    region = factor(sample(0:6, rows, TRUE)),
    fuel = factor(sample(0:1, rows, TRUE)),
    exposure = round(runif(rows, 0.1, 2), 4)
  )
  by_region <- c(1, 2.2, 0.6, 1.5, 0.9, 3, 0.4)[table$region]
  rate <- by_region * (1 + 2 / sqrt(table$age - 17)) * exp(table$power * (table$fuel == "1"))
  table$claims <- rpois(rows, 0.5 * rate * table$exposure)
  table
}

fit_case <- function(table, case) {
  model <- rpart(
    cbind(exposure, claims) ~ age + power + region + fuel, table,
    method = "poisson", parms = list(shrink = case$shrink),
    control = rpart.control(
      maxdepth = case$max_depth, minsplit = case$min_samples_split, minbucket = case$min_samples_leaf,
      cp = case$cp, xval = 0, maxcompete = 0, maxsurrogate = 0
    )
  )
  list(settings = as.list(case), rates = model$frame$yval[sort(unique(model$where))],
       leaf = match(model$where, sort(unique(model$where))) - 1)
}

cases <- data.frame(
  max_depth = c(1, 3, 5, 5, 5, 30, 30, 30),
  min_samples_split = c(20, 20, 40, 40, 60, 50, 50, 30),
  min_samples_leaf = c(7, 10, 15, 15, 12, 20, 20, 15),
  cp = c(0, 0, 0, 0, 0.004, 0, 0.01, 0.03),
  shrink = c(1, 1, 1, 0.2, 3, 0.5, 1, 0.3)
)

set.seed(2020)
answers <- lapply(c(300, 500, 800), function(rows) {
  table <- make_table(rows)
  fits <- lapply(seq_len(nrow(cases)), function(i) fit_case(table, cases[i, ]))
  list(table = lapply(table, function(column) as.numeric(as.character(column))), fits = fits)
})
script <- sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))
write_json(answers, file.path(dirname(script), "answers.json"), digits = NA, auto_unbox = TRUE)
