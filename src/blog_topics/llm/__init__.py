"""Talking to a chat model. Only `transport` imports the SDK, which takes a second to load."""
