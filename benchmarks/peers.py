"""The same model in general solvers. Only their solve is timed, not the building of the model."""

import multiprocessing
import time
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp


def _model(values: np.ndarray, costs: np.ndarray, pool: np.ndarray) -> tuple[Any, Any]:
    n, width = values.shape
    one_each = sparse.kron(sparse.eye(n), np.ones((1, width)), format="csr")
    cells = (pool.repeat(width), np.arange(values.size))
    return one_each, sparse.csr_array((np.broadcast_to(costs, values.shape).ravel(), cells))


def highs(
    values: np.ndarray, costs: np.ndarray, pool: np.ndarray, budgets: np.ndarray
) -> tuple[float, float]:
    """Seconds and value, at HiGHS's default gap of 0.01%."""
    one_each, spending = _model(values, costs, pool)
    rules = [LinearConstraint(one_each, 1, 1), LinearConstraint(spending, ub=budgets)]
    start = time.perf_counter()
    answer = milp(-values.ravel(), constraints=rules, integrality=1, bounds=Bounds(0, 1))
    return time.perf_counter() - start, -answer.fun


def highs_within(limit: float, *model: np.ndarray) -> tuple[float, float | None]:
    """As `highs`, in a process that is stopped after `limit` seconds."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(highs, model).get(limit + 3)
        except multiprocessing.TimeoutError:
            return limit, None


def gurobi(
    values: np.ndarray, costs: np.ndarray, pool: np.ndarray, budgets: np.ndarray
) -> float | None:
    """Seconds; or None if Gurobi is missing, or its licence does not reach this size."""
    try:
        import gurobipy
    except ImportError:
        return None
    try:
        with gurobipy.Env(params={"OutputFlag": 0}) as env, gurobipy.Model(env=env) as model:
            chosen = model.addMVar(values.size, vtype="B", obj=-values.ravel())
            one_each, spending = _model(values, costs, pool)
            model.addConstr(one_each @ chosen == 1)
            model.addConstr(spending @ chosen <= budgets)
            model.update()
            start = time.perf_counter()
            model.optimize()
            return time.perf_counter() - start
    except gurobipy.GurobiError:
        return None
