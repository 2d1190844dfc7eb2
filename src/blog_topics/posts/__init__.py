"""The library of posts: adding to it, searching it, and the leads and subjects in it."""
