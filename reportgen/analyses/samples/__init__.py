"""What the samples hold, and how they differ from one another."""
