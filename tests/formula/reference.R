# Writes reference.json: Rscript reference.R
set.seed(1)
n <- 24
data <- data.frame(
  a = round(runif(n, 20, 80), 1), b = round(rnorm(n), 2), c = round(rexp(n), 2) + 0.1, k = sample(rep(c(2, 10, 1), 8)),
  f = sample(rep(c("u", "v", "w"), 8)), g = sample(rep(c("p", "q"), 12))
)
new <- transform(data[1:6, ], a = a * 1.5, b = b - 1)
library(splines)
suppressMessages(library(rms))
formulas <- c(
  "a * g + log(c) + f", "a:f", "a + a:f", "f + a:f", "f:g", "f + f:g", "g:f + f + g", "a * f * g", "a:b + a:f",
  "f * g - g", "(a + b + f)^2 - a:b", "(a + g + b + c)^3", "(a + b):(f + g)", "a:f:g + f:g", ".", ". - f + a:g",
  ".^2 - k", "factor(k) * b", "I(b > 0) + a:I(c > 1)", "a * I(b > 0)", "poly(a, 3) + poly(b, 2):g",
  "poly(c, degree = 2, raw = TRUE)", "scale(a) + scale(b, scale = FALSE) + scale(c, center = FALSE) + scale(k, center = 1, scale = 2)",
  "log2(a) + log10(c) + log1p(c) + log(a, 3) + sqrt(c) + exp(b) + abs(b) + pmin(b, 0) + pmax(a, 50, k * 6)",
  "I(-b^2 + 2^-c / 4 * a - 1e-3) + ifelse(b > 0 & !c > 1 | f == 'u', a, 0)", "rcs(a, 4) * g", "rcs(log(a), 3) + rcs(b)",
  "rcs(c, c(0.3, 1, 2))", "ns(a, df = 3) * g", "splines::ns(log(a), 4) + ns(b) + stats::poly(c, 2)",
  "ns(a, knots = c(60, 45), Boundary.knots = c(30, 70))", "ns(a, 3, Boundary.knots = c(30, 70))", "ns(pmax(b, 0), 4)",
  "bs(a) + bs(b, df = 6)", "bs(a, degree = 1, knots = 50) + bs(b, 4, degree = 2, Boundary.knots = c(-1, 1))",
  "ns(ifelse(abs(b) < 0.65, 0, b), 5)", "pol(a, 3) + rms::pol(b, parms = 2):g", "lsp(a, c(40, 60)) + lsp(b, 0) * g",
  "cut(a, c(0, 40, 60, Inf)) * b", "cut(k, c(1, 2, 10), include.lowest = TRUE, right = FALSE)",
  "relevel(factor(f), ref = 'w') * a + relevel(factor(k), '10')", "relevel(factor(f), 2)",
  "I(f %in% c('u', 'w')) + a:I(k %in% 1:2)", "ifelse(a > 50, 'old', 'mid') + round(b, 1) + floor(c)",
  "a + offset(b) + g + offset(log(c))"
)
model_matrix <- function(formula) {
  frame <- model.frame(as.formula(paste("~", formula)), data)
  columns <- function(...) t(unname(model.matrix(terms(frame), ...)[, -1, drop = FALSE]))
  # Without rms::Design, model.frame finds knots again in new data, so those of splines are checked apart.
  carried <- if (!grepl("rcs", formula)) columns(new, xlev = .getXlevels(terms(frame), frame))
  list(labels = I(attr(terms(frame), "term.labels")), development = columns(frame), new = carried,
       offset = model.offset(frame))
}

restricted <- c("g + rcs(a, 4) + g %ia% a", "f + rcs(a, 4) + rcs(a, 4) %ia% f", "rcs(a, 4) + lsp(b, 0) + rcs(a, 4) %ia% lsp(b, 0)",
                "pol(a, 2) + rcs(b, 3) + pol(a, 2) %ia% rcs(b, 3)", "a + f %ia% g")
restricted_matrix <- function(formula) t(unname(model.matrix(as.formula(paste("~", formula)), data)[, -1]))

# Wald's F for each part of column a. A curve without a straight column is tested against the fit that is straight.
y <- round(sin(1:n) + data$a / 20 + data$b^2, 3)
parts <- function(formula) {
  table <- anova(ols(as.formula(paste("y ~", formula)), data))
  rows <- c(all = 1, interaction = grep("All Interactions", rownames(table))[1], nonlinear = grep("Nonlinear", rownames(table))[1])
  lapply(rows[!is.na(rows)], function(row) unname(table[row, c("d.f.", "F")]))
}
against <- function(formula, straight) {
  table <- anova(lm(as.formula(paste("y ~", straight)), data), lm(as.formula(paste("y ~", formula)), data))
  list(nonlinear = c(table$Df[2], table$F[2]))
}
tests <- c(
  sapply(c("rcs(a, 4) * g + b", "rcs(a, 3) * pol(b, 2)", "lsp(a, 50) + f", "rcs(a, 4) + g + g %ia% a",
           "rcs(a, 4) + rcs(b, 3) + rcs(a, 4) %ia% rcs(b, 3)"), parts, simplify = FALSE),
  mapply(against, c("ns(a, 3) * g", "f * bs(a, 4)", "poly(a, 3) + b", "a + I(a^2) + I(a > 50)", "ns(log(a), 3)"),
         c("a * g", "f * a", "a + b", "a", "log(a)"), SIMPLIFY = FALSE)
)

cuts <- c("cut(x, c(-Inf, 0, 1000, Inf))", "cut(x, c(-5, 0.12345, 0.12349, 2000), right = FALSE, include.lowest = TRUE)",
          "cut(x, c(2000, -5, 2.5), include.lowest = TRUE, dig.lab = 4)", "cut(x, c(-9, 1, Inf), c('low', 'high'))",
          "cut(x, c(-9, 0, 1, Inf), labels = FALSE)", "round(x)", "round(x, 1)", "round(x, 2)", "round(x, -2)", "floor(x)",
          "ceiling(x)", "!is.na(x) & x > 1", "is.na(x) | x > 1", "x > 1 & x < 3", "ifelse(x > 0, x, NA)", "pmin(x, 1)")
x <- c(-5, -2.5, 0, 0.12345, 0.15, 0.25, 0.35, 1, 2.5, 2.675, 150, 250, 1000, 2000, NA)
computed <- function(text) {
  value <- eval(parse(text = text))
  list(values = if (is.factor(value)) as.character(value) else as.numeric(value), levels = if (is.factor(value)) levels(value))
}

shapes <- list(
  large = round(rnorm(150), 2), small = round(rexp(40), 2), tiny = c(1, 2, 4, 7, 11, 16, 22, 29, 37, 46, 56, 67),
  zeros = c(rep(0, 60), round(rexp(120), 3)), zeros_small = c(rep(0, 30), round(rexp(50), 3)),
  ceiling = c(round(runif(120), 3), rep(1, 30)), both = c(rep(0, 20), round(runif(110), 3), rep(1, 20)),
  counts = rpois(120, 3), few = rep(1:6, 20), spike = c(rep(5, 110), 1:4, 6:25), ordinal = rep(1:4, 10),
  lump = c(rep(5, 150), 1:4, 6:9)
)
knots <- function(x) lapply(3:7, function(k) {
  I(tryCatch(unname(Hmisc::rcspline.eval(x, nk = k, knots.only = TRUE)), error = function(e) numeric(0)))
})
jsonlite::write_json(
  list(data = data, new = new, formulas = sapply(formulas, model_matrix, simplify = FALSE),
       restricted = sapply(restricted, restricted_matrix, simplify = FALSE), y = y, tests = tests,
       x = x, expressions = sapply(cuts, computed, simplify = FALSE),
       splines = lapply(shapes, function(x) list(x = x, knots = knots(x)))),
  "reference.json", digits = I(11), dataframe = "columns", null = "null", na = "null"
)
