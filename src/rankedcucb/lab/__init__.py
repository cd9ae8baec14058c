"""Experiments on arrays: scenarios, simulation, sweeps, and the backtest."""
