"""What is said of performance beyond the measures of validation."""
