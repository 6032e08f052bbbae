"""Array kernels. A leading axis of length B holds a batch of resamples; length 1 broadcasts over the batch."""
