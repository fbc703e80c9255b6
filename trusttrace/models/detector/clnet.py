"""CLnet-6 in PyTorch: scaling, convolution (20 maps), pooling, convolution (50 maps), pooling, a perceptron.

A filter spans every hop of a few neighbouring groups of requesters. The perceptron also takes the profile,
and with no WTM it is one of the later passes.
"""

import numpy as np
import torch
from torch import Tensor, nn

from trusttrace.models.detector.model import Weights

HIDDEN = (96, 48)


class CLnet6(nn.Module):
    low: Tensor
    high: Tensor
    mean: Tensor
    scale: Tensor

    def __init__(self, columns: int, wtm_shape: tuple[int, ...] | None = None) -> None:
        super().__init__()
        for name in ("low", "high", "mean", "scale"):
            self.register_buffer(name, torch.ones(columns))
        if wtm_shape:
            groups, channels = wtm_shape
            self.register_buffer("usual_wtm", torch.zeros(wtm_shape))
            self.first, self.second = nn.Conv1d(channels, 20, 3), nn.Conv1d(20, 50, 2)
            columns += 50 * (((groups - 2) // 2 - 1) // 2)
        wide, narrow = HIDDEN
        self.perceptron = nn.Sequential(
            nn.Linear(columns, wide), nn.ReLU(), nn.Linear(wide, narrow), nn.ReLU(), nn.Linear(narrow, 3)
        )

    def scale_to(self, usual: np.ndarray, columns: np.ndarray, wtm: np.ndarray | None = None) -> None:
        """Centre on the `usual` rows, and clip to the range seen here, as nothing is known beyond it."""
        sample = torch.from_numpy(columns[:: len(columns) // 100_000 + 1]).float()
        self.low, self.high, self.scale = sample.amin(0), sample.amax(0), sample.std(0).clamp(min=0.05)
        self.mean = torch.from_numpy(columns[usual]).float().mean(0)
        if wtm is not None:
            self.usual_wtm = torch.from_numpy(wtm[usual]).float().mean(0)

    def forward(self, columns: Tensor, wtm: Tensor | None = None) -> Tensor:
        values = (columns.float().clamp(self.low, self.high) - self.mean) / self.scale
        if wtm is not None:
            maps = wtm.float()
            for layer in (self.first, self.second):
                # As a matrix product, which is several times as fast as conv1d on maps this small.
                windows = maps.unfold(1, layer.kernel_size[0], 1).flatten(2)
                maps = nn.functional.linear(windows, layer.weight.flatten(1), layer.bias)
                maps = torch.tanh(maps.unflatten(1, (-1, 2)).max(2).values)
            values = torch.cat([values, maps.flatten(1)], 1)
        return self.perceptron(values)

    def weights(self) -> Weights:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    @classmethod
    def later_pass(cls, weights: Weights) -> "CLnet6":
        network = cls(len(weights["mean"]))
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return network


def fit(
    network: CLnet6,
    inputs: list[np.ndarray],
    target: np.ndarray,
    weight: np.ndarray,
    interest: np.ndarray,
    steps: int,
    rate: float,
    batch: int = 512,
) -> Weights:
    """Minimise cross-entropy, weighted by `weight`. `target` holds classes or probabilities.

    Rows of more `interest` are drawn more often and count for less each time, which leaves the loss unbiased.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    chance = weight * interest / (weight * interest).sum()
    worth = (1 / interest / (chance / interest).sum()).astype(np.float32)
    *tensors, truth, worths = (torch.from_numpy(values).to(device) for values in (*inputs, target, worth))
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    draws = np.random.default_rng(0).choice(len(weight), (steps, batch), p=chance)
    for rows in torch.from_numpy(draws).to(device):
        scores = network(*(tensor.index_select(0, rows) for tensor in tensors))
        optimiser.zero_grad()
        (nn.functional.cross_entropy(scores, truth[rows], reduction="none") * worths[rows]).mean().backward()
        optimiser.step()
        schedule.step()
    return network.weights()
