"""Verbs that hand the network to other Python libraries. They have no commands."""

from dataclasses import replace
from typing import TYPE_CHECKING

from trusttrace.api.verbs import Verbs, verb
from trusttrace.extras import require_extra
from trusttrace.options.trust import HOPS

if TYPE_CHECKING:
    import networkx as nx

    from trusttrace.jobs.trust.tensors import Tensors


class NotebookVerbs(Verbs):
    @verb
    def to_networkx(self) -> "nx.DiGraph":
        """The trust network with its verdicts, as a networkx graph. It needs the extra `networkx`.

        Returns:
            The nodes and edges of `export_graph`, with its columns as their attributes. A node is named
            `worker:ID` or `requester:ID`, since one id can be both, and its `label` is the id alone. An edge
            runs from a requester to a worker.

        Example:
            trust.to_networkx().nodes["worker:w17"]["verdict"]
        """
        require_extra("networkx", "`to_networkx`")
        from trusttrace.jobs.exports.networkx_graph import networkx_graph

        return networkx_graph(self.context)

    @verb
    def tensors(self, hops: int = HOPS) -> "Tensors":
        """The WTMs, features, labels and edges as PyTorch tensors, with their rows' ids. It needs the extra `train`.

        Args:
            hops: The longest paths behind the WTMs have 2 * hops + 1 edges. At most 3.

        Returns:
            `workers` and `requesters`, the ids. `wtm`, scaled for `trusttrace.CLnet6`, and the unscaled
            `traces` from the `groups`. `worker_features` and `requester_features`, with their `feature_names`.
            The workers' stored `labels`: 0 honest, 1 grey, 2 spam or -1. `edge_index` from requesters to
            workers, as PyTorch Geometric takes it, and `edge_attr`: direct trust, 1 for a trust edge, and
            the number of decided transactions.

        Example:
            data = trust.tensors()
            logits = trusttrace.CLnet6(data.wtm.shape[1:])(data.wtm)
        """
        require_extra("train", "`tensors`")
        from trusttrace.api.integer_ids import by_integers
        from trusttrace.jobs.trust.tensors import tensors

        data = tensors(self.context, hops)
        workers, requesters = (
            by_integers(ids, self._integer_roles) for ids in (data.workers, data.requesters)
        )
        return replace(data, workers=workers, requesters=requesters)
