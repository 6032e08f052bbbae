"""The data: who is in each sample, what is missing, and how the samples differ."""
