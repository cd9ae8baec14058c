"""Files as people save them, to and from plain arrays."""
