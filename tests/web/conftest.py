import pytest

import trusttrace
from tests.support import small_marketplace
from tests.web.serving import serving


@pytest.fixture
def screened(trust):
    """A small marketplace with one ring, whose shills `s0…` approve the spammers `x0…`."""
    trust.screen(*small_marketplace())
    return trust


@pytest.fixture
def api(screened):
    with serving() as client:
        yield client


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """An engine on the demo's workspace, which has a managed Neo4j of its own."""
    from trusttrace.jobs.screening.demo import demo

    workspace = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("TRUSTTRACE_URI", raising=False)
        engine = trusttrace.open(workspace)
    try:
        demo(workspace)
        yield engine
    finally:
        engine.close()
        engine.context.server.stop(grace_seconds=0)
