"""From GPS fixes to the ground that was covered. It works on arrays of `points.POINT`."""
