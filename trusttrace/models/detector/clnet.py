"""CLnet-6, the network that tells honest, grey and spam workers apart by their trust matrices (WTMs).

    scaled WTM -> convolution (20 maps) -> max-pooling -> convolution (50 maps) -> max-pooling -> perceptron

A filter spans all the channels (each hop's positive trace, penalty and so on) of a few neighbouring groups of
requesters. The perceptron can also take a profile: any further numbers about the worker.

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018, 5.2.2.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from trusttrace.models.detector.model import Weights, empty_groups

MAPS = (20, 50)
HIDDEN = (96, 48)
IDENTITIES = 3


class CLnet6(nn.Module):
    """An ordinary PyTorch module that gives the logits of (honest, grey, spam) for each worker.

    Args:
        wtm_shape: One scaled WTM's (groups, channels). With None, only the perceptron is built.
        profile_columns: How many further numbers come with each worker. `scale_to` standardises them.

    >>> wtm, identity = torch.rand(16, 32, 12), torch.randint(3, (16,))
    >>> network = CLnet6(wtm.shape[1:])
    >>> optimiser = torch.optim.AdamW(network.parameters())
    >>> nn.functional.cross_entropy(network(wtm), identity).backward()
    >>> optimiser.step()
    >>> network(wtm).softmax(1).shape
    torch.Size([16, 3])
    """

    low: Tensor
    high: Tensor
    mean: Tensor
    scale: Tensor

    def __init__(self, wtm_shape: Sequence[int] | None, profile_columns: int = 0) -> None:
        super().__init__()
        # Until `scale_to` is called, these leave the profile as it is.
        for name, value in (("low", -np.inf), ("high", np.inf), ("mean", 0.0), ("scale", 1.0)):
            self.register_buffer(name, torch.full((profile_columns,), value))
        width = profile_columns
        if wtm_shape is not None:
            groups, channels = wtm_shape
            self.register_buffer("usual_wtm", torch.zeros(groups, channels))
            self.first, self.second = nn.Conv1d(channels, MAPS[0], 3), nn.Conv1d(*MAPS, 2)
            self._padding = empty_groups(groups)
            width += MAPS[1] * ((groups + self._padding) // 4 - 1)
        wide, narrow = HIDDEN
        self.perceptron = nn.Sequential(
            nn.Linear(width, wide),
            nn.ReLU(),
            nn.Linear(wide, narrow),
            nn.ReLU(),
            nn.Linear(narrow, IDENTITIES),
        )

    def forward(self, wtm: Tensor | None = None, profile: Tensor | None = None) -> Tensor:
        """Workers x 3 logits, from workers x groups x channels and from workers x profile columns."""
        parts = []
        if profile is not None:
            parts.append((profile.float().clamp(self.low, self.high) - self.mean) / self.scale)
        if wtm is not None:
            maps = nn.functional.pad(wtm.float(), (0, 0, 0, self._padding))
            for layer in (self.first, self.second):
                # As a matrix product, which is several times as fast as conv1d on maps this small.
                windows = maps.unfold(1, layer.kernel_size[0], 1).flatten(2)
                maps = nn.functional.linear(windows, layer.weight.flatten(1), layer.bias)
                maps = torch.tanh(maps.unflatten(1, (-1, 2)).max(2).values)
            parts.append(maps.flatten(1))
        return self.perceptron(torch.cat(parts, 1))

    def scale_to(self, usual: np.ndarray, profile: np.ndarray, wtm: np.ndarray | None = None) -> None:
        """Centre the profile on its `usual` rows, and clip it to the range seen here: nothing is known beyond."""
        sample = torch.from_numpy(profile[:: len(profile) // 100_000 + 1]).float()
        self.low, self.high, self.scale = sample.amin(0), sample.amax(0), sample.std(0).clamp(min=0.05)
        self.mean = torch.from_numpy(profile[usual]).float().mean(0)
        if wtm is not None:
            self.usual_wtm = torch.from_numpy(wtm[usual]).float().mean(0)

    def weights(self) -> Weights:
        """The state as NumPy arrays, which can be saved without pickle and run without PyTorch."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    @classmethod
    def from_weights(cls, weights: Weights) -> "CLnet6":
        """The network that `weights()` came from."""
        network = cls(weights["usual_wtm"].shape if "usual_wtm" in weights else None, len(weights["mean"]))
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return network


def fit(
    network: CLnet6,
    inputs: Mapping[str, np.ndarray],
    target: np.ndarray,
    weight: np.ndarray,
    interest: np.ndarray,
    steps: int,
    rate: float,
    batch: int = 512,
) -> Weights:
    """Minimise cross-entropy, weighted by `weight`. `inputs` holds `wtm`, `profile` or both.

    `target` holds classes or probabilities. Rows of more `interest` are drawn more often and count for less
    each time (importance sampling), which leaves the loss unbiased.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    chance = weight * interest / (weight * interest).sum()
    worth = (1 / interest / (chance / interest).sum()).astype(np.float32)
    tensors = {name: torch.from_numpy(values).to(device) for name, values in inputs.items()}
    truth, worths = (torch.from_numpy(values).to(device) for values in (target, worth))
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    draws = np.random.default_rng(0).choice(len(weight), (steps, batch), p=chance)
    for rows in torch.from_numpy(draws).to(device):
        scores = network(**{name: tensor.index_select(0, rows) for name, tensor in tensors.items()})
        optimiser.zero_grad()
        (nn.functional.cross_entropy(scores, truth[rows], reduction="none") * worths[rows]).mean().backward()
        optimiser.step()
        schedule.step()
    return network.weights()
