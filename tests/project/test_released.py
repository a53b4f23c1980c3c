"""A program written against a release keeps working."""

from bases import REPOSITORY
from surface import surface


def test_nothing_that_was_released_has_vanished():
    """At a release, add to the file what `python tests/surface.py` prints. Never take a line out."""
    released = (REPOSITORY / "tests/project/released.txt").read_text("utf-8").splitlines()
    assert sorted(set(released) - set(surface())) == []
