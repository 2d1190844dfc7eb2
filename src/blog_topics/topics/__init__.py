"""Candidates for a run: the request to a model, its reply, and the offline planner."""
