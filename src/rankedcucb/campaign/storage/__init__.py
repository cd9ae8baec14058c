"""The campaign file: what it holds, and how it is read, changed, exported and restored."""
