"""Splitting a name into words, in any script."""

import unicodedata


def words_of(text: str) -> list[str]:
    """Runs of letters and digits, with their marks, which in some scripts are the vowels."""
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in text)
    return "".join(kept).split()
