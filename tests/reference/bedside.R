# Nomogram points from rms, and shrunk models. Run in this folder: Rscript bedside.R
suppressMessages({library(rms); library(survival); library(logistf); library(jsonlite)})
heart <- read.csv("../../examples/coronary/cleveland.csv", stringsAsFactors = TRUE)
breast <- read.csv("../../examples/breast_cancer/gbsg.csv", stringsAsFactors = TRUE)
heart$y <- as.integer(heart$disease == "yes")
breast$y <- as.integer(breast$recurrence_or_death == "yes")

points_of <- function(chart) {
  axes <- chart[!names(chart) %in% c("total.points", "lp") & sapply(chart, function(axis) "points" %in% names(axis))]
  unname(lapply(axes, function(axis) list(values = axis[[1]], points = axis$points)))
}

ranges_of_data <- datadist(heart)
options(datadist = "ranges_of_data")
logistic <- lrm(y ~ rcs(age, c(40, 52, 60, 68)) * sex + chest_pain + st_depression, heart, eps = 1e-10)
linear <- ols(st_depression ~ age + sex + chest_pain + exercise_angina, heart)
nomograms <- list(
  logistic = points_of(nomogram(logistic, age = 35:71, st_depression = c(0:4, 4.2))),
  linear = points_of(nomogram(linear, age = 35:71))
)
ranges_of_data <- datadist(breast)
cox <- cph(Surv(years, y) ~ rcs(age, c(40, 52, 66)) + size + log(nodes) + hormone_therapy, breast, eps = 1e-10)
nomograms$cox <- points_of(nomogram(cox, age = 31:74, nodes = 1:24))

# The slopes are those of reportgen's 500 resamples of seed 1, whose own reference is validation.R.
slopes <- c(logistic = 0.8330520849, linear = 0.9314458998, cox = 0.9295147332)
sums <- function(fit, slope) drop(model.matrix(fit)[, -1] %*% (slope * coef(fit)[-1]))
shrunk_logistic <- slopes[["logistic"]] * (predict(logistic) - coef(logistic)[1])
plain <- lm(st_depression ~ age + sex + chest_pain + exercise_angina, heart)
hazards <- coxph(Surv(years, y) ~ rcs(age, c(40, 52, 66)) + size + log(nodes) + hormone_therapy, breast)
held <- update(hazards, init = slopes[["cox"]] * coef(hazards), iter.max = 0)
firth <- flic(y ~ age + sex + chest_pain, heart[1:60, ], control = logistf.control(xconv = 1e-10, maxit = 200))
shrunk <- list(
  logistic = unname(fitted(glm(heart$y ~ offset(shrunk_logistic), binomial))[1:5]),
  linear = unname(fitted(lm(heart$st_depression ~ offset(sums(plain, slopes[["linear"]]))))[1:5]),
  cox = 1 - as.vector(summary(survfit(held, breast[1:5, ]), times = 5)$surv),
  firth = unname(coef(firth))
)
versions <- sapply(c("rms", "survival", "logistf"), function(name) as.character(packageVersion(name)))
write_json(list(versions = as.list(versions), slopes = as.list(slopes), nomograms = nomograms, shrunk = shrunk),
           "bedside.json", digits = 10, auto_unbox = TRUE)
