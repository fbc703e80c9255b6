"""The Python face. Its methods declare each verb's options, and the command line is made from them."""

from typing import Self

from trusttrace.api.answers import AnswerVerbs
from trusttrace.api.evidence import EvidenceVerbs
from trusttrace.api.exports import ExportVerbs
from trusttrace.api.gating import GatingVerbs
from trusttrace.api.loading import LoadingVerbs
from trusttrace.api.notebook import NotebookVerbs
from trusttrace.api.picking import PickingVerbs
from trusttrace.api.review import ReviewVerbs
from trusttrace.api.screening import ScreeningVerbs
from trusttrace.api.serving import ServingVerbs
from trusttrace.api.session import SessionVerbs
from trusttrace.api.training import TrainingVerbs
from trusttrace.api.trust import TrustVerbs


class Engine(
    LoadingVerbs,
    ScreeningVerbs,
    ServingVerbs,
    GatingVerbs,
    EvidenceVerbs,
    ReviewVerbs,
    TrainingVerbs,
    TrustVerbs,
    AnswerVerbs,
    PickingVerbs,
    ExportVerbs,
    NotebookVerbs,
    SessionVerbs,
):
    """What `trusttrace.open` returns. Its verbs take paths or DataFrames, and return DataFrames by your own ids."""

    def close(self) -> None:
        """Drop the connection. A managed Neo4j stays up until it has been idle for a while."""
        self.context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
