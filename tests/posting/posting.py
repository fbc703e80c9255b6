"""Posting without a server."""

import json

from trusttrace.jobs.loading.posting.checks import Body
from trusttrace.jobs.loading.posting.drain import drain
from trusttrace.jobs.session.post_queue import PostQueue


def as_rows(frame):
    return json.loads(frame.to_json(orient="records", date_format="iso"))


def queue(trust, *frames, **more):
    """Each frame as one post."""
    bodies = [
        Body.of(json.dumps({"transactions": as_rows(frame), **more}).encode(), None) for frame in frames
    ]
    with PostQueue(trust.context.workspace) as posts:
        posts.add([body.if_plain() or body.checked() for body in bodies], most_rows=10**6)


def post(trust, *frames, **more):
    queue(trust, *frames, **more)
    drain(trust.context)


def backlog(trust):
    with PostQueue(trust.context.workspace) as posts:
        return posts.backlog()
