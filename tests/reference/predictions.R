# Predictions with their intervals, for the first rows of external.csv. Run in this folder.
suppressMessages({library(survival); library(rms); library(riskRegression); library(jsonlite)})
d <- read.csv("development.csv")
new <- read.csv("external.csv")[1:8, ]
right <- "rcs(age, c(45, 55, 65, 75)) * sex + log(marker) + stage"
model <- function(left) as.formula(paste(left, "~", right))
z <- qnorm(0.975)
around <- function(link, se, inverse) lapply(list(prediction = 0, lower = -z, upper = z), \(k) unname(inverse(link + k * se)))
out <- list()

logistic <- glm(model("disease"), binomial, d, control = list(epsilon = 1e-14))
p <- predict(logistic, new, se.fit = TRUE)
out$binary <- around(p$fit, p$se.fit, plogis)

linear <- lm(model("pressure"), d)
mean <- unname(predict(linear, new, interval = "confidence"))
one <- unname(predict(linear, new, interval = "prediction"))
out$continuous <- list(prediction = mean[, 1], lower = mean[, 2], upper = mean[, 3], lowest = one[, 2], highest = one[, 3])

cox <- coxph(model("Surv(years, died)"), d, control = coxph.control(eps = 1e-12, toler.chol = 1e-14))
s <- summary(survfit(cox, new, conf.type = "log-log"), times = 4)
out$survival <- list(prediction = 1 - c(s$surv), lower = 1 - c(s$upper), upper = 1 - c(s$lower))

# With several rows to a patient: a sandwich. For Cox, riskRegression's influence of each row, added up by patient.
robust <- robcov(lrm(disease ~ age + sex, d, x = TRUE, y = TRUE, eps = 1e-12), d$patient)
p <- predict(robust, new, se.fit = TRUE)
out$binary_by_patient <- around(p$linear.predictors, p$se.fit, plogis)

d$untied <- d$years - seq_len(nrow(d)) * 1e-6
cox <- coxph(Surv(untied, died) ~ age + sex, d, x = TRUE, control = coxph.control(eps = 1e-12, toler.chol = 1e-14))
p <- predictCox(cox, times = 4, newdata = new, iid = TRUE, type = "cumhazard")
se <- sqrt(colSums(rowsum(p$cumhazard.iid[, 1, ], d$patient)^2)) / c(p$cumhazard)
out$survival_by_patient <- around(log(c(p$cumhazard)), se, \(x) 1 - exp(-exp(x)))

write_json(out, "predictions.json", digits = 12)
