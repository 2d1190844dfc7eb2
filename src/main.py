"""`python src/main.py`: the program, with this checkout as its workspace."""

import sys

if __name__ == "__main__":
    try:
        from pathlib import Path

        from blog_topics.__main__ import main

        sys.exit(main(checkout=str(Path(__file__).resolve().parent.parent)))
    except KeyboardInterrupt:
        sys.exit(1)
