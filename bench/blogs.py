"""Whole blogs for the benches: a folder that holds each as NAME.tar.gz, or unpacked as NAME/."""

import sys
import tarfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "src"))

from blog_topics.assistant import Assistant
from blog_topics.reporter import Reporter
from blog_topics.workspace import Workspace


def unpacked(folder, scratch):
    """Each blog's name and the folder of its posts."""
    for archive in Path(folder).glob("*.tar.gz"):
        with tarfile.open(archive) as file:
            file.extractall(scratch / "blogs", filter="data")
    return {
        path.name: path
        for path in sorted([*Path(folder).iterdir(), *scratch.glob("blogs/*")])
        if path.is_dir()
    }


def linked(posts, workspace):
    """An assistant in a new workspace, with this folder linked."""
    assistant = Assistant(Workspace(workspace, Reporter()))
    assistant.link(str(posts))
    return assistant
