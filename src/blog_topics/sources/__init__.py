"""A file for each format that posts come in."""
