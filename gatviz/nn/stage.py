"""An attention layer with what surrounds it: skip connection, norm and nonlinearity."""

from collections.abc import Callable

from torch import Tensor, nn
from torch.nn.functional import elu, relu

from gatviz.core.config import Design
from gatviz.core.edges import Features
from gatviz.nn.blocks import Block
from gatviz.nn.kernels.dropout import Noise, dropout
from gatviz.nn.layer import AttentionLayer, Reweigh, Workings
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

    def forward(self, h: Tensor, noise: Noise = None) -> Tensor:
        return self.narrow(dropout(relu(self.widen(h), inplace=True), self.rate, noise))


class Stage(nn.Module):
    """GAT's stage is `ELU(norm(attention(h) + h))`, where the skip and the norm are optional.

    With a feed-forward block it is a Transformer encoder layer instead:

        h = norm(h + mix(attention(h)))
        h = norm(h + feed_forward(h))

    A final stage averages its heads, and gives the model's outputs with no nonlinearity.
    """

    def __init__(self, scorer: Scorer, design: Design, final: bool = False) -> None:
        super().__init__()
        inputs = scorer.sizes.inputs
        width = scorer.sizes.channels if final else scorer.sizes.width
        self.design, self.final = design, final
        self.layer = AttentionLayer(scorer, not final, design.weight_dropout, design.value_dropout)
        self.skip = (
            Projection(inputs, width, False) if design.residual and inputs != width else None
        )
        self.norm = self._norm(width)
        self.encoder = bool(design.feed_forward) and not final
        if self.encoder:
            hidden = design.feed_forward * width
            self.mix = Projection(width, width)
            self.feed_forward = FeedForward(width, hidden, width, design.dropout)
            self.output_norm = self._norm(width)

    def forward(
        self, h: Features, block: Block, noise: Noise = None, reweigh: Reweigh = None
    ) -> tuple[Tensor, Workings]:
        out, workings = self.layer(dropout(h, self.design.dropout, noise), block, noise, reweigh)
        skip = self._skipped(h, block) if self.design.residual else None
        return self.finish(out, skip, noise), workings._replace(skip=skip)

    def finish(self, out: Tensor, skip: Tensor | None, noise: Noise = None) -> Tensor:
        """What each node does alone, once it has heard its neighbours."""
        out = self.mix(out) if self.encoder else out
        out = self.norm(out if skip is None else out + skip)
        if self.encoder:
            return self.output_norm(out + self.feed_forward(out, noise))
        return out if self.final else ACTIVATIONS[self.design.activation](out)

    def _skipped(self, h: Features, block: Block) -> Tensor:
        return self.skip(h, block.own) if self.skip else block.keep_receivers(h.to_dense())

    def _norm(self, width: int) -> nn.Module:
        return nn.LayerNorm(width) if self.design.norm and not self.final else nn.Identity()
