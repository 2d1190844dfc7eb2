"""Chat that remembers the blogger. `session` is the way in."""
