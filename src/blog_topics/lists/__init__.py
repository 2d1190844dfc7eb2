"""The three lists that the blogger edits by hand: published titles, ideas and recent notes."""
