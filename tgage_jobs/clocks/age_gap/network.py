"""The Performer encoder and decoder, over the tokens [CA], [GAP] and one for each feature."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from tgage_jobs.clocks.age_gap.attention import linear_attention, random_directions
from tgage_jobs.clocks.age_gap.presets import Preset

CA, GAP, SPECIAL_TOKENS = 0, 1, 2


class Reading(NamedTuple):
    """What the network makes of each row. The gap is normal, with this mean and spread."""

    age: Tensor
    gap: Tensor
    gap_spread: Tensor


class Layer(nn.Module):
    directions: Tensor

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        width, self.heads = preset.width, preset.heads
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.merge = (nn.Linear(width, width) for _ in range(4))
        self.feed_forward = _two_layers(width, preset.hidden, width)
        # Drawn once and stored: drawing them again would move every score.
        directions = random_directions(preset.random_features, width // preset.heads)
        self.register_buffer("directions", directions)

    def forward(self, tokens: Tensor, first: int | None = None) -> Tensor:
        """With `first`, only so many tokens come out. They still attend to all."""
        normed = self.norm(tokens)
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2).contiguous()
            for part in (self.query(normed[:, :first]), self.key(normed), self.value(normed))
        )
        attended = linear_attention(query, key, value, self.directions)
        tokens = tokens[:, :first] + self.merge(attended.transpose(1, 2).flatten(2))
        return tokens + self.feed_forward(tokens)


class Network(nn.Module):
    """A row is standardised age, then the standardised features, with NaN where one is missing."""

    def __init__(self, features: int, preset: Preset) -> None:
        super().__init__()
        tokens, width = SPECIAL_TOKENS + features, preset.width
        self.feature_embedding = nn.Parameter(0.5 * torch.randn(tokens, width))
        self.mask_embedding = nn.Parameter(0.1 * torch.randn(2, width))
        self.position_embedding = nn.Parameter(torch.randn(tokens, width))
        self.encoder = nn.ModuleList(Layer(preset) for _ in range(preset.layers))
        self.decoder = nn.ModuleList(Layer(preset) for _ in range(preset.layers))
        self.to_decoder = nn.Linear(SPECIAL_TOKENS * width, width)
        self.age_head = _two_layers(width, width, 1)
        self.gap_head = _two_layers(width, width, 2)

    def embed(self, rows: Tensor) -> Tensor:
        """e_f(x) + e_m(m) + e_p(p). A missing value becomes the mean, and [GAP]'s is zero."""
        values = torch.cat([rows[:, :1], torch.zeros_like(rows[:, :1]), rows[:, 1:]], dim=1)
        is_imputed = values.isnan().to(values.dtype)[..., None]
        measured, imputed = self.mask_embedding
        return (
            values.nan_to_num()[..., None] * self.feature_embedding
            + is_imputed * (imputed - measured)
            + (measured + self.position_embedding)
        )

    def encode(self, tokens: Tensor) -> Tensor:
        """The latent [CA] and [GAP]."""
        *earlier, last = self.encoder
        for layer in earlier:
            tokens = layer(tokens)
        return last(tokens, SPECIAL_TOKENS)

    def decode(self, latent: Tensor) -> Tensor:
        """Every token's embedding, from the two latents alone."""
        tokens = self.to_decoder(latent.flatten(1))[:, None] + self.position_embedding
        for layer in self.decoder:
            tokens = layer(tokens)
        return tokens

    def read(self, latent: Tensor) -> Reading:
        gap, spread = self.gap_head(latent[:, GAP]).unbind(-1)
        return Reading(self.age_head(latent[:, CA])[:, 0], gap, nn.functional.softplus(spread))

    def forward(self, rows: Tensor) -> Tensor:
        """The raw gap."""
        return self.read(self.encode(self.embed(rows))).gap


def _two_layers(width: int, hidden: int, out: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, out)
    )
