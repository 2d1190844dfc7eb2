"""Where posts come from, and what can be read out of them."""
