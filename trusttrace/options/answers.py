"""The options for true answers and task allocation."""

from typing import Literal

Kind = Literal["numeric", "categorical"]
Estimator = Literal["default", "eta2", "mean", "median", "majority", "dawid-skene"]
TruthTable = Literal["tasks", "workers", "unread"]
AllocationTable = Literal["assignments", "tasks"]

DECAY = 0.8
PER_TASK = 3
