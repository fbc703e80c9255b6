"""A running server's decisions, in its lookups and on its pages."""

import re

import pandas as pd

from tests.gating.accounts import write_settings
from tests.support import work
from tests.web.serving import eventually, serving

BUSY = '[[rules]]\nname = "busy"\nwhen = "transactions > 100"\ndecision = "block"\n'


def test_every_face_agrees_on_new_work_under_edited_rules(trust, cli):
    trust.screen(work(300))
    with serving() as api:

        def served():
            row = api.get("/api/workers/w1").json()
            return row["decision"], row["rule"], row["stale"]

        write_settings(trust, BUSY)
        trust.load(pd.DataFrame({"id": range(100), "requester": "r1", "worker": "w1", "status": "approved"}))
        eventually(lambda: served() == ("block", "busy", False))
        page = re.sub(r"\s*(<[^>]*>\s*)+", " ", api.get("/worker", params={"id": "w1"}).text)
        assert "decision block by the rule busy" in page
        assert f"transactions {api.get('/api/workers/w1').json()['transactions']} " in page
        for command in (["score", "w1"], ["explain", "w1"], ["export", "graph"]):
            assert "busy" in cli(*command).stdout, command

        write_settings(trust, BUSY.replace("transactions", "transaction"))
        eventually(lambda: served() == ("block", "busy", True))
        write_settings(trust, "")
        eventually(lambda: served()[1] != "busy" and not served()[2])
