import networkx as nx
import numpy as np
import pandas as pd

import trusttrace
from tests.trust import plain

WORK = pd.DataFrame(plain.THESIS, columns=["requester", "worker", "rating"])


def test_networkx_gets_every_pair_and_verdict(trust, tmp_path):
    verdicts = trust.screen(WORK, scale="0:1", trust_threshold=0.9)
    graph = trust.to_networkx()
    assert sorted(graph.edges(data="direct_trust")) == sorted(
        (f"requester:{requester}", f"worker:{worker}", value) for requester, worker, value in plain.THESIS
    )
    assert graph.edges["requester:r3", "worker:wt"]["type"] == "DISTRUSTS"
    assert graph.nodes["worker:wt"]["reason"] == verdicts.loc["wt", "reason"]
    nx.write_gexf(graph, tmp_path / "graph.gexf")


def test_tensors_line_up_with_their_ids(trust, tmp_path):
    trust.load(WORK, scale="0:1", trust_threshold=0.9)
    trust.label("wt", "spam")
    data = trust.tensors(hops=1)
    requester, worker = data.edge_index.numpy()
    pairs = zip(data.requesters[requester], data.workers[worker], data.edge_attr[:, 0].tolist(), strict=True)
    assert sorted(pairs) == sorted(plain.THESIS)
    assert data.labels.tolist() == [2 if id == "wt" else -1 for id in data.workers]
    exported = trust.export_wtm(hops=1, out=tmp_path / "wtm.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "wtm.parquet"), exported.reset_index())
    penalties = exported.loc["wt", [f"penalty_{group}" for group in data.groups]]
    assert penalties.to_numpy().any()
    np.testing.assert_array_equal(data.traces[data.workers.get_loc("wt"), :, 1], penalties)
    features = pd.DataFrame(data.requester_features, data.requesters, data.feature_names)
    assert np.expm1(features["log_distrust_edges"]).round().tolist() == [0, 0, 1, 0]
    assert trusttrace.CLnet6(data.wtm.shape[1:])(data.wtm).isfinite().all()
