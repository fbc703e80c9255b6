"""Alerts: what changed, sent to the setting `webhook` as signed JSON that a chat tool can show."""
