# Writes validation.json, every method of validation repeated on the same resamples and folds: Rscript validation.R
source("common.R")
d <- development
draws <- read.csv("draws.csv")
drawn <- function(prefix) draws[startsWith(names(draws), prefix)]
by_sex <- function(outcome, d, p) lapply(split(seq_along(p), d$sex), function(rows) outcome$measures(d[rows, ], p[rows]))

# Likelihood ratios come from the corrected sensitivity and specificity.
with_ratios <- function(m) {
  if (!"lr_positive" %in% names(m)) return(m)
  m[["lr_positive"]] <- m[["sensitivity"]] / (1 - m[["specificity"]])
  m[["lr_negative"]] <- (1 - m[["sensitivity"]]) / m[["specificity"]]
  m
}
corrected <- function(outcome, learn, resamples = drawn("rows")) {
  judge <- function(d, p) list(all = outcome$measures(d, p), sex = by_sex(outcome, d, p), decision = decision_curve(outcome, d, p))
  own <- outcome$predict(learn(d), d)
  apparent <- judge(d, own)
  apparent <- apparent[lengths(apparent) > 0]
  refits <- lapply(resamples, function(counts) outcome$predict(learn(d[rep(seq_along(counts), counts), ]), d))
  optimism <- mapply(function(counts, p) {
    rows <- rep(seq_along(counts), counts)
    unlist(judge(d[rows, ], p[rows])) - unlist(judge(d, p))
  }, resamples, refits)
  less <- relist(unlist(apparent) - rowMeans(optimism), apparent)
  less$all <- with_ratios(less$all)
  less$sex <- lapply(less$sex, with_ratios)
  c(less, instability = mean(abs(unlist(refits) - own)))
}
held_out <- function(outcome, fold) {
  p <- numeric(nrow(d))
  for (k in unique(fold)) p[fold == k] <- outcome$predict(outcome$fit(FULL, d[fold != k, ]), d[fold == k, ])
  p
}

results <- sapply(names(outcomes), simplify = FALSE, function(kind) {
  outcome <- outcomes[[kind]]
  fit <- outcome$fit(FULL, d)
  folded <- held_out(outcome, d$fold)
  values <- list(
    apparent = all_measures(outcome, d, outcome$predict(fit, d)),
    external = all_measures(outcome, external, outcome$predict(fit, external)),
    bootstrap = corrected(outcome, function(d) outcome$fit(FULL, d)),
    cross_validation = all_measures(outcome, d, folded, d$fold),
    split = all_measures(outcome, d[d$test == 1, ], held_out(outcome, d$test)[d$test == 1]),
    leave_one_cluster_out = all_measures(outcome, d, held_out(outcome, d$centre), d$centre)
  )
  if (kind == "competing") return(values)
  repeats <- sapply(drawn(paste0("repeat_", kind)), function(fold) unlist(all_measures(outcome, d, held_out(outcome, fold), fold)))
  c(values, list(
    repeated = as.list(rowMeans(repeats)),
    small = corrected(outcome, function(d) outcome$fit(SMALL, d))$all,
    selected = corrected(outcome, function(d) step(outcome$fit(WIDE, d), trace = 0))$all,
    by_patient = corrected(outcome, function(d) outcome$fit(FULL, d), drawn("patients"))$all
  ))
})
freeze(results, "validation.json")
