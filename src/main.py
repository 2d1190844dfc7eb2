"""`python src/main.py`: the program, with this checkout as its workspace."""

import sys
from pathlib import Path

from blog_topics.cli import main

if __name__ == "__main__":
    sys.exit(main(checkout=Path(__file__).resolve().parent.parent))
