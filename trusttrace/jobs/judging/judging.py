"""From what was read of the graph to an assessment, on this machine."""

from dataclasses import replace

from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.jobs.judging.assess import Assessment, assess
from trusttrace.jobs.judging.gathering import evidence_of
from trusttrace.jobs.judging.reading import Read
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.session.sizing import require_room_to_screen
from trusttrace.machine import release_memory
from trusttrace.options.screening import Detector
from trusttrace.settings import Settings


def judged(context: Context, settings: Settings, method: Detector, found: Read) -> Assessment:
    require_room_to_screen(context, found.counts())
    evidence = evidence_of(found, settings)
    edges = LocalEdges(evidence.network)
    evidence = replace(evidence, network=edges.around())  # the edges hold the pairs in less memory
    release_memory()
    return assess(evidence, context.workspace.models, settings.threshold, method, edges)
