"""The local web page: `app` puts it together and serves it, and the routes call the assistant."""
