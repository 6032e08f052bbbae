# Effects, term tests and effect curves from rms, for tests/analyses/test_effects.py.
source("common.R")
suppressMessages(library(rms))
d <- development
typical <- lapply(d, function(x) if (is.factor(x)) names(which.max(table(x))) else median(x))
options(datadist = datadist(d))

formulas <- c(
  curves = "rcs(age, 4) + log(marker) + pol(noise, 2) + sex + stage",
  two_way = "rcs(age, 3) * sex + lsp(noise, 0) + marker * stage",
  two_curves = "rcs(age, 3) * rcs(noise, 3) + sex",
  restricted = "rcs(age, 4) + rcs(noise, 3) + rcs(age, 4) %ia% rcs(noise, 3) + sex",
  three_way = "rcs(age, 3) * sex * site + marker"
)
# The columns that each one interacts with.
partners <- list(
  curves = list(), two_way = list(age = "sex", sex = "age", marker = "stage", stage = "marker"),
  two_curves = list(age = "noise", noise = "age"), restricted = list(age = "noise", noise = "age"),
  three_way = list(age = c("sex", "site"), sex = c("age", "site"), site = c("age", "sex"))
)
fitters <- list(
  binary = function(right) lrm(model_formula("disease", right), d, x = TRUE, y = TRUE, eps = 1e-12),
  continuous = function(right) ols(model_formula("pressure", right), d, x = TRUE, y = TRUE),
  survival = function(right) cph(model_formula("Surv(years, died)", right), d, x = TRUE, y = TRUE, eps = 1e-11),
  competing = function(right) cph(model_formula("Surv(years, status == 2)", right), d, x = TRUE, y = TRUE, eps = 1e-11)
)

effects_of <- function(fit, column, others) {
  x <- d[[column]]
  lows <- if (is.factor(x)) levels(x)[1] else unname(quantile(x, 0.25))
  highs <- if (is.factor(x)) levels(x)[-1] else unname(quantile(x, 0.75))
  factors <- Filter(function(name) is.factor(d[[name]]), others)
  grid <- expand.grid(c(list(high = highs), lapply(d[factors], levels)), stringsAsFactors = FALSE)
  lapply(seq_len(nrow(grid)), function(row) {
    levels <- as.list(grid[row, factors, drop = FALSE])
    at <- function(value) modifyList(typical[fit$Design$name[fit$Design$assume != "interaction"]], c(levels, setNames(list(value), column)))
    found <- contrast(fit, at(grid$high[row]), at(lows))
    given <- if (length(factors)) paste0(factors, "=", levels, collapse = ", ") else NA
    with(found, list(column = column, low = lows, high = grid$high[row], given = given, estimate = unname(Contrast), se = unname(SE), lower = unname(Lower), upper = unname(Upper)))
  })
}

# In anova's table a predictor's own line is followed by those of its interactions and its nonlinear part.
tests_of <- function(fit, columns) {
  table <- anova(fit)
  labels <- rownames(table)
  statistic <- table[, if (inherits(fit, "ols")) "F" else "Chi-Square"]
  chi2 <- if (inherits(fit, "ols")) statistic * table[, "d.f."] else statistic
  unlist(lapply(columns, function(column) {
    first <- which(sub(" +\\(Factor.*", "", labels) == column)
    following <- first + seq_len(match(FALSE, startsWith(labels[-(1:first)], " ")) - 1)
    lapply(c(first, following), function(row) list(
      column = column, part = if (row == first) "all" else if (grepl("Nonlinear", labels[row])) "nonlinear" else "interaction",
      statistic = statistic[[row]], df = table[row, "d.f."], p_value = table[row, "P"], share = chi2[[row]] / chi2[["TOTAL"]]
    ))
  }), recursive = FALSE)
}

described <- function(fit, name) {
  columns <- fit$Design$name[fit$Design$assume != "interaction"]
  effects <- lapply(columns, function(column) effects_of(fit, column, partners[[name]][[column]]))
  list(formula = formulas[[name]], effects = unlist(effects, recursive = FALSE), tests = tests_of(fit, columns))
}
values <- lapply(fitters, function(fitter) sapply(names(formulas), function(name) described(fitter(formulas[[name]]), name), simplify = FALSE))
values$by_patient <- lapply(fitters[-2], function(fitter) described(robcov(fitter(formulas[["two_way"]]), d$patient), "two_way"))

# Age at its quartiles in men, with the others typical.
ages <- unname(quantile(d$age, c(0.25, 0.75)))
held <- typical[c("age", "sex", "noise", "marker", "stage")]
men <- modifyList(held, list(age = ages, sex = "male"))
curve <- function(kind, ...) as.list(do.call(Predict, c(list(fitters[[kind]](formulas[["two_way"]])), men, ...))[c("yhat", "lower", "upper")])
ratios <- contrast(fitters$survival(formulas[["two_way"]]), men, held)
values$curves <- list(
  ages = ages, binary = curve("binary", fun = plogis), continuous = curve("continuous"),
  survival = with(ratios, lapply(list(yhat = Contrast, lower = Lower, upper = Upper), function(each) unname(exp(each))))
)
freeze(values, "effects.json")
