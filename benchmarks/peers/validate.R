# rms's limits for the corrected measures of each simulated study: Rscript validate.R STUDIES.csv FORMULA RESAMPLES
suppressMessages(library(rms))
arguments <- commandArgs(trailingOnly = TRUE)
studies <- read.csv(arguments[1], stringsAsFactors = TRUE)
set.seed(1)
limits <- lapply(split(studies, studies$run), function(study) {
  fit <- lrm(as.formula(arguments[2]), study, x = TRUE, y = TRUE)
  capture.output(found <- try(suppressMessages(validate(fit, B = as.integer(arguments[3]))), silent = TRUE))
  if (inherits(found, "try-error")) return(NULL)
  kept <- c(gini = "Dxy", calibration_slope = "Slope", brier = "B")
  data.frame(run = study$run[1], name = names(kept), lower = found[kept, "Lower"], upper = found[kept, "Upper"])
})
write.csv(do.call(rbind, limits), row.names = FALSE)
