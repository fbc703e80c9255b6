"""Verbs for the rules that allow, review or block an account, and for alerts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trusttrace.api.verbs import Verbs, verb

if TYPE_CHECKING:
    import pandas as pd


class GatingVerbs(Verbs):
    @verb
    def rules(self) -> "pd.DataFrame":
        """List the rules that allow, review or block an account. The first that it meets decides.

        Returns:
            In order, for each `role`: the `rule`, its `decision`, `when` and `query`, whether it is `built_in`,
            and how many `accounts` it decides now.

        Example:
            trust.rules().query("role == 'worker'")
        """
        from trusttrace.jobs.serving.rules import rules_in_force

        return rules_in_force(self.context)

    @verb
    def try_rules(self, candidate: str | Path | Sequence[Mapping[str, Any]]) -> "pd.DataFrame":
        """Show whose decision would change if these rules took the place of yours. Nothing is changed.

        Args:
            candidate (FILE): A TOML file with [[rules]], such as an edited copy of trusttrace.toml. In Python,
                a list of rules too.

        Returns:
            `role`, `id`, the decisions `from` and `to`, the `rule` that would decide, and the `verdict`,
            `trust_score` and `transactions`. The strictest changes come first.

        Example:
            trust.try_rules([{"name": "low-score", "when": "trust_score < 0.3", "decision": "review"}])
        """
        from trusttrace.jobs.serving.rules import try_rules

        return try_rules(self.context, candidate)

    @verb
    def send_test_alert(self) -> None:
        """Send a test alert to the webhook, and fail if it doesn't arrive.

        Example:
            trust.send_test_alert()
        """
        from trusttrace.jobs.alerts.webhook import send_test_alert

        send_test_alert(self.context.workspace, self.context.settings)

    @verb
    def webhook_secret(self) -> str:
        """Show the secret that alerts are signed with, for your receiver to check them.

        Returns:
            The setting `webhook_secret`, or else the workspace's generated one.

        Example:
            secret = trust.webhook_secret()
        """
        from trusttrace.jobs.alerts.webhook import signing_secret

        return signing_secret(self.context.workspace, self.context.settings)
