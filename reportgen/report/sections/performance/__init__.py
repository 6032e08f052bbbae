"""How well the models do: in validation, against each other, by horizon and by group."""
