"""Step 3 of a run: candidates from a model (`with_model`) or from the offline `planner`."""
