"""What each fitted model is made of, and what its predictors do."""
