"""An attention layer with what surrounds it: skip connection, norm and nonlinearity."""

from collections.abc import Callable

from torch import Tensor, nn
from torch.nn.functional import elu, relu

from gatviz.core.config import Architecture
from gatviz.core.edges import Features
from gatviz.nn.blocks import Block
from gatviz.nn.kernels.dropout import Generator, dropout
from gatviz.nn.layer import AttentionLayer, LayerCache, Reweigh
from gatviz.nn.projection import Projection
from gatviz.nn.scorers import Scorer

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"elu": elu, "relu": relu}


class FeedForward(nn.Module):
    """A network with one hidden layer, applied to each node alone."""

    def __init__(self, inputs: int, hidden: int, outputs: int, rate: float) -> None:
        super().__init__()
        self.widen = Projection(inputs, hidden)
        self.narrow = Projection(hidden, outputs)
        self.rate = rate

    def forward(self, h: Tensor, generator: Generator = None) -> Tensor:
        return self.narrow(dropout(relu(self.widen(h), inplace=True), self.rate, generator))


class Stage(nn.Module):
    """GAT's stage is `ELU(norm(attention(h) + h))`, where the skip and the norm are optional.

    With a feed-forward block it is a Transformer encoder layer instead:

        h = norm(h + mix(attention(h)))
        h = norm(h + feed_forward(h))

    A final stage averages its heads, and gives the model's outputs with no nonlinearity.
    """

    def __init__(self, scorer: Scorer, architecture: Architecture, final: bool = False) -> None:
        super().__init__()
        inputs = scorer.sizes.inputs
        width = scorer.sizes.channels if final else scorer.sizes.width
        self.architecture, self.final = architecture, final
        self.layer = AttentionLayer(
            scorer, not final, architecture.weight_dropout, architecture.value_dropout
        )
        self.skip = (
            Projection(inputs, width, False) if architecture.residual and inputs != width else None
        )
        self.norm = self._norm(width)
        self.encoder = bool(architecture.feed_forward) and not final
        if self.encoder:
            hidden = architecture.feed_forward * width
            self.mix = Projection(width, width)
            self.feed_forward = FeedForward(width, hidden, width, architecture.dropout)
            self.output_norm = self._norm(width)

    def forward(
        self, h: Features, block: Block, generator: Generator = None, reweigh: Reweigh = None
    ) -> tuple[Tensor, LayerCache]:
        out, cache = self.layer(
            dropout(h, self.architecture.dropout, generator), block, generator, reweigh
        )
        skip = self._skipped(h, block) if self.architecture.residual else None
        return self.finish(out, skip, generator), cache._replace(skip=skip)

    def finish(self, out: Tensor, skip: Tensor | None, generator: Generator = None) -> Tensor:
        """What each node does alone, after the weighted sum."""
        out = self.mix(out) if self.encoder else out
        out = self.norm(out if skip is None else out + skip)
        if self.encoder:
            return self.output_norm(out + self.feed_forward(out, generator))
        return out if self.final else ACTIVATIONS[self.architecture.activation](out)

    def _skipped(self, h: Features, block: Block) -> Tensor:
        return self.skip(h, block.own) if self.skip else block.keep_receivers(h.to_dense())

    def _norm(self, width: int) -> nn.Module:
        return nn.LayerNorm(width) if self.architecture.norm and not self.final else nn.Identity()
