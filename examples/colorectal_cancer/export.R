# Rebuild registry.csv. It needs the package relsurv 2.2-9 to be installed. Run it in this folder: Rscript export.R
data("colrec", package = "relsurv")
colrec$diag <- as.Date(unclass(colrec$diag), origin = "1960-01-01") # the class `date` counts days from 1960
colrec$diag <- format(colrec$diag, "%d.%m.%Y")
write.csv(colrec, "registry.csv", row.names = FALSE, quote = FALSE)
