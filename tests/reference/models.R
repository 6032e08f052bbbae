# Writes models.json, on fitted models and their checks: Rscript models.R
source("common.R")
suppressMessages({
  library(sandwich)
  library(logistf)
  library(glmnet)
  library(pmsampsize)
})
d <- development
single <- outcomes[1:3]
spline_of <- function(x) Hmisc::rcspline.eval(x, nk = 4)

coefficient_table <- function(fit, covariance = vcov(fit), df = if (class(fit)[1] == "lm") fit$df.residual else Inf) {
  estimate <- unname(coef(fit))
  se <- unname(sqrt(diag(covariance)))
  list(estimate = estimate, se = se, lower = estimate - qt(0.975, df) * se, upper = estimate + qt(0.975, df) * se, p_value = 2 * pt(-abs(estimate / se), df))
}
measures_of_fit <- function(fit) c(list(log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit)), adjusted_r2 = summary(fit)$adj.r.squared)
linearity <- function(outcome, fit) {
  if (inherits(fit, "coxph")) {
    larger <- coxph(update(formula(fit), . ~ . + spline_of(age)), d, init = c(coef(fit), 0, 0), iter.max = 0)
    return(chi_squared(larger$score, 2))
  }
  larger <- outcome$fit(paste(FULL, "+ spline_of(age)"), d)
  chi_squared(if (inherits(fit, "glm")) anova(fit, larger, test = "Rao")$Rao[2] else (deviance(fit) - deviance(larger)) / sigma(fit)^2, 2)
}
# One-step changes in the coefficients, in standard errors.
influence <- function(fit) {
  moves <- if (inherits(fit, "coxph")) residuals(fit, "dfbeta") else (estfun(fit) %*% bread(fit) / nrow(d) / (1 - hatvalues(fit)))[, -1]
  max(abs(moves) / rep(tail(sqrt(diag(vcov(fit))), ncol(moves)), each = nrow(d)))
}
fits <- lapply(single, function(outcome) {
  fit <- outcome$fit(FULL, d)
  clustered <- if (inherits(fit, "coxph")) vcov(cox(formula(fit), d, cluster = d$patient)) else vcovCL(fit, d$patient, type = "HC0", cadjust = FALSE)
  list(
    coefficients = coefficient_table(fit), fit = measures_of_fit(fit), model = compared(outcome$fit("1", d), fit),
    nested = compared(outcome$fit(SMALL, d), fit), linearity = linearity(outcome, fit), influence = influence(fit),
    clustered_se = unname(sqrt(diag(clustered))), predictions = outcome$predict(fit, external)
  )
})

fit <- outcomes$continuous$fit(FULL, d)
fits$continuous$constant_variance <- chi_squared(nrow(d) * summary(lm(resid(fit)^2 ~ fitted(fit)))$r.squared, 1)
fit <- outcomes$survival$fit(FULL, d)
fits$survival$proportional_hazards <- setNames(as.list(as.data.frame(cox.zph(fit)$table)), c("statistic", "df", "p_value"))
fits$survival$baseline_survival <- 1 - cox_risk(fit, data.frame(age = 0, marker = 1, sex = "female", stage = "I"))

causes <- outcomes$competing$fit(FULL, d)
csc <- CSC(model_formula("Hist(years, status)", FULL), d)
multistate <- coxph(model_formula("Surv(years, factor(status))", FULL), untied(d), id = seq_len(nrow(d)))
fits$competing <- list(
  coefficients = lapply(unname(csc$models), coefficient_table), fit = lapply(causes, measures_of_fit),
  predictions = competing_risk(causes, external), 
  untied_csc = c(predictRisk(CSC(model_formula("Hist(years, status)", FULL), untied(d)), external, HORIZON, cause = 1)),
  untied_survfit = summary(survfit(multistate, external), HORIZON)$pstate[1, , 2]
)

d$separating <- as.integer(d$disease == 1 & d$noise > 1)
firth <- lapply(list(plain = FULL, separated = paste(FULL, "+ separating")), function(right) {
  formula <- model_formula("disease", right)
  fit <- logistf(formula, d, control = logistf.control(maxit = 500, lconv = 1e-12, gconv = 1e-10, xconv = 1e-10), plcontrol = logistpl.control(maxit = 5000, lconv = 1e-10, xconv = 1e-10))
  x <- model.matrix(formula, d)
  list(
    estimate = unname(coef(fit)), lower = unname(fit$ci.lower), upper = unname(fit$ci.upper), p_value = unname(fit$prob),
    fisher_se = unname(sqrt(diag(solve(crossprod(x * sqrt(fit$predict * (1 - fit$predict))))))),
    model = chi_squared(2 * (fit$loglik[["full"]] - fit$loglik[["null"]]), ncol(x) - 1)
  )
})

selection <- lapply(single, function(outcome) {
  fit <- step(outcome$fit(WIDE, d), trace = 0)
  list(kept = I(attr(terms(fit), "term.labels")), estimate = unname(coef(fit)), fit = measures_of_fit(fit))
})

# The penalty is chosen by brute force on the inner folds of draws.csv, over the engine's grid.
inner <- read.csv("draws.csv")
x <- model.matrix(model_formula("", WIDE), d)[, -1]
centre <- colMeans(x)
spread <- sqrt(colMeans(sweep(x, 2, centre)^2))
z <- scale(x, centre, spread)
log_partial <- function(beta, rows) coxph(Surv(years, died) ~ offset(c(z[rows, ] %*% beta)), d[rows, ])$loglik
# glmnet scales a continuous outcome, and with it the ridge penalty. Ridge fits with Efron's ties are `survival`'s own.
penalised_fit <- function(kind, alpha, lambda, rows) {
  if (kind == "survival" && alpha == 0) return(unname(coef(coxph(Surv(years, died) ~ ridge(z[rows, ], theta = lambda * sum(rows), scale = FALSE), d[rows, ], control = cox_control))))
  y <- list(binary = d$disease, continuous = d$pressure, survival = Surv(d$years, d$died))[[kind]][rows]
  if (kind == "continuous" && alpha == 0) lambda <- lambda * sqrt(mean((y - mean(y))^2))
  family <- c(binary = "binomial", continuous = "gaussian", survival = "cox")[[kind]]
  as.numeric(coef(glmnet(z[rows, ], y, family, alpha = alpha, lambda = lambda, standardize = FALSE, cox.ties = "efron", control = list(thresh = 1e-18, maxit = 1e7))))
}
held_out <- function(kind, beta, rows) {
  if (kind == "survival") return(log_partial(beta, rows | TRUE) - log_partial(beta, rows))
  eta <- cbind(1, z[!rows, ]) %*% beta
  if (kind == "binary") sum(dbinom(d$disease[!rows], 1, plogis(eta), log = TRUE)) else -sum((d$pressure[!rows] - eta)^2)
}
lambdas <- function(kind, alpha) {
  null <- coxph(Surv(years, died) ~ z, d, iter.max = 0)
  residuals <- list(binary = d$disease - mean(d$disease), continuous = d$pressure - mean(d$pressure), survival = resid(null))[[kind]]
  curvature <- c(binary = mean(d$disease) * (1 - mean(d$disease)), continuous = 1, survival = mean(diag(solve(vcov(null)))) / nrow(d))[[kind]]
  if (alpha) max(abs(colMeans(z * residuals))) * (1 + 1e-6) * 10^seq(0, -3, length.out = 25) else curvature * 10^seq(2, -4, length.out = 25)
}
penalised <- lapply(c(ridge = 0, lasso = 1), function(alpha) sapply(names(single), simplify = FALSE, function(kind) {
  grid <- lambdas(kind, alpha)
  folds <- inner[[paste0("inner_", kind)]]
  scores <- sapply(grid, function(lambda) sum(sapply(0:4, function(k) held_out(kind, penalised_fit(kind, alpha, lambda, folds != k), folds != k))))
  lambda <- grid[which.max(scores)]
  beta <- penalised_fit(kind, alpha, lambda, rep(TRUE, nrow(d)))
  slopes <- unname(tail(beta, ncol(x)) / spread)
  list(lambda = lambda, estimate = c(if (kind != "survival") beta[1] - sum(slopes * centre), slopes))
}))

# Cox and Snell's R² less what five parameters explain by chance.
expected_r2 <- function(outcome) 1 - exp((5 - 2 * c(logLik(outcome$fit(FULL, d)) - logLik(outcome$fit("1", d)))) / nrow(d))
sizes <- list(
  binary = pmsampsize("b", csrsquared = expected_r2(single$binary), parameters = 5, prevalence = mean(d$disease)),
  continuous = pmsampsize("c", rsquared = expected_r2(single$continuous), parameters = 5, intercept = mean(d$pressure), sd = sd(d$pressure)),
  survival = pmsampsize("s", csrsquared = expected_r2(single$survival), parameters = 5, rate = sum(d$died) / sum(d$years), timepoint = HORIZON, meanfup = mean(d$years))
)
freeze(list(fits = fits, firth = firth, selection = selection, penalised = penalised, sizes = lapply(sizes, `[[`, "sample_size")), "models.json")
