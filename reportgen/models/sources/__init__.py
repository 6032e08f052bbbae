"""One class for each source of a model. `building.py` picks among them."""
