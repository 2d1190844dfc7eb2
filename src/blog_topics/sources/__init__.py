"""A file for each format that posts and ideas come in."""
