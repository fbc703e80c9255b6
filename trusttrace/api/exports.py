"""Verbs that write the graph's facts and decisions for other tools."""

from pathlib import Path
from typing import TYPE_CHECKING

from trusttrace.api.verbs import Verbs, verb
from trusttrace.options import Source
from trusttrace.options.exports import MESSAGE

if TYPE_CHECKING:
    import pandas as pd

    from trusttrace.jobs.exports.decisions import Decisions


class ExportVerbs(Verbs):
    @verb
    def export_transactions(self) -> "pd.DataFrame":
        """Write all the facts as one table. Loading it gives the same graph.

        Returns:
            A row for each transaction with all its properties, then answers and accounts that have none.

        Example:
            trust.export_transactions().to_csv("facts.csv", index=False)
        """
        from trusttrace.jobs.exports.transactions import export_transactions

        return export_transactions(self.context)

    @verb
    def export_graph(self, out: str | Path | None = None) -> "tuple[pd.DataFrame, pd.DataFrame]":
        """Write the trust network with its verdicts as GraphML, for Gephi, Cytoscape or networkx.

        Args:
            out: The file to write, if any.

        Returns:
            The nodes (`id`, `label`, `role` and their verdict's columns) and the edges (`source`, `target`,
            `type`, `approved`, `decided` and `direct_trust`).

        Example:
            nodes, edges = trust.export_graph("network.graphml")
        """
        from trusttrace.jobs.exports.graph import export_graph

        return export_graph(self.context, out)

    @verb
    def export_decisions(
        self,
        platform: str | None = None,
        requester: str | None = None,
        batch: str | None = None,
        model_verdicts: bool = False,
        message: str = MESSAGE,
        plain: bool = False,
        download: Source | None = None,
    ) -> "Decisions":
        """Write which pending work to approve or reject, and whom to block, for upload to the platform.

        Args:
            platform: mturk, toloka, prolific, crowdflower, labelstudio or plain, if the graph has several.
            requester: Only this requester's work.
            batch: Only this batch's work.
            model_verdicts: Also reject and block spam that no person has confirmed.
            message: What a rejected or blocked worker is told.
            plain: A table with our reasons, not the platform's layout.
            download (FILE): Mark the rows of this MTurk batch download, keeping its columns.

        Returns:
            The `layout`'s name, and the tables `upload` and `blocks` in that layout.

        Example:
            trust.export_decisions(plain=True).upload
        """
        from trusttrace.jobs.exports.decisions import export_decisions

        return export_decisions(
            self.context, platform, requester, batch, model_verdicts, message, plain, download
        )
