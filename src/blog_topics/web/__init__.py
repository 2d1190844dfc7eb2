"""The local web page: `server` starts it, `app` puts it together, and the routes call the assistant."""
