"""Where the process begins, for `blog-topics`, `python -m blog_topics` and `src/main.py`."""

import sys


def main(checkout: str | None = None) -> int:
    try:
        # Imported here, so that Ctrl+C while the program loads shows no traceback.
        from pathlib import Path

        from blog_topics import cli

        return cli.main(checkout=Path(checkout) if checkout else None)
    except KeyboardInterrupt:
        return 1


if __name__ == "__main__":
    sys.exit(main())
