"""PooledUCB: one model for all locations. docs/pooled.md has the maths."""
