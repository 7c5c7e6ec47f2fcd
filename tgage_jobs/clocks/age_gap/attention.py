"""The Performer's linear attention, FAVOR+ (Choromanski et al., 2021)."""

import math

import torch
from torch import Tensor


def random_directions(count: int, size: int) -> Tensor:
    """Rows that are each standard normal, and orthogonal within blocks, which lowers variance."""
    q, r = torch.linalg.qr(torch.randn(math.ceil(count / size), size, size))
    # Without these signs QR favours some directions, and the estimate is biased.
    uniform = q * r.diagonal(dim1=-2, dim2=-1).sign()[:, None, :]
    return uniform.reshape(-1, size)[:count] * torch.randn(count, size).norm(dim=1, keepdim=True)


def linear_attention(query: Tensor, key: Tensor, value: Tensor, directions: Tensor) -> Tensor:
    """Estimates softmax(Q Kᵀ / √d) V, for tensors that end in (tokens, d).

    exp(q·k) is the mean over directions w of exp(w·q - |q|²/2) exp(w·k - |k|²/2). So each direction
    pools the values once, and each query mixes the pools. Written as two softmaxes, it cannot
    overflow, and needs no constant taken from the rest of the batch.
    """
    size = query.shape[-1]
    directions = directions * size**-0.25
    of_keys = directions @ key.mT - key.square().sum(-1)[..., None, :] / (2 * math.sqrt(size))
    pools = of_keys.softmax(-1) @ value
    of_queries = directions @ query.mT + of_keys.logsumexp(-1, keepdim=True)
    return of_queries.softmax(-2).mT @ pools
