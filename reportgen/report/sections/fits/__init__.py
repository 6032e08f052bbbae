"""Each model: its equation, its effects, its checks, and the models made from it."""
