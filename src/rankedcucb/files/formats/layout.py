"""What a system calls the columns of its exports."""

from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Layout:
    dates: tuple[str, ...] = ()
    clocks: tuple[str, ...] = ()
    """Times of day, where they stand apart from the date."""
    tracks: tuple[str, ...] = ()
    """What tells one patrol or device from another."""
    ids: tuple[str, ...] = ()
    """Numbers that the system issues, one for each report."""
    month_first: tuple[str, ...] = ()
    """Dates that are month-first in any locale, if their header gives an offset from GMT."""
    daily: tuple[str, ...] = ()
    """Dates of positions that are not to be joined from one day to the next."""

    def __add__(self, other: Layout) -> Layout:
        return Layout(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))
