"""The repeat check. `archive` answers locally and `review` asks a model; docs/repeats.md has the method."""
