"""Replays the transcripts in the manual, so that the two cannot drift apart."""

import pytest
from conftest import SOURCE, replay_transcripts

PAGES = [
    page for page in [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))] if "```console" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_transcripts(page, tmp_path):
    (tmp_path / "examples").symlink_to(SOURCE / "examples")
    replay_transcripts(page.read_text(), tmp_path)
