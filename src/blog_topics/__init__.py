"""Five blog topics that you have not written yet. The public interface is the `blog-topics` command."""
