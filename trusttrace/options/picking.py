"""The options for choosing teams and recommending workers."""

from typing import Literal

Search = Literal["exact", "nsga2"]
Predictor = Literal["blend", "crowdrec"]

RECOMMENDED = 10
