"""A plan's model and training loop, as a user of PyG or DGL would write them."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, elu, normalize
from torch_geometric import nn as pyg
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from gatviz.core.config import Architecture
from gatviz.core.edges import SparseRows
from gatviz.data.dataset import Dataset
from gatviz.data.splits import get_split
from gatviz.training.labels import StandardUnits
from gatviz.training.metrics import score
from gatviz.training.plan import Plan


class PygLayer(nn.Module):
    def __init__(
        self, plan: Plan, inputs: int, heads: int, channels: int, concat: bool, tuned: bool
    ) -> None:
        super().__init__()
        scorer, shape = plan.config.scorer, (inputs, channels, heads, concat)
        options = {
            "dropout": plan.config.architecture.weight_dropout,
            "edge_dim": plan.config.schema.edge_width or None,
        }
        # Tuned, the graph comes with its self-loops.
        loops = {"add_self_loops": not tuned}
        self.conv = {
            "gat": lambda: pyg.GATConv(*shape, **options, **loops),
            "gatv2": lambda: pyg.GATv2Conv(*shape, **options, **loops),
            "dot": lambda: pyg.TransformerConv(*shape, **options, root_weight=False),
            "gcn": lambda: pyg.GCNConv(inputs, channels, cached=tuned),
            "uniform": lambda: pyg.SAGEConv(
                inputs, channels * (heads if concat else 1), root_weight=False
            ),
        }[scorer]()

    def forward(self, h: Tensor, graph: Any) -> Tensor:
        return self.conv(h, graph.edge_index, *([graph.edge_attr] if "edge_attr" in graph else []))


class DglLayer(nn.Module):
    def __init__(
        self, plan: Plan, inputs: int, heads: int, channels: int, concat: bool, _: bool
    ) -> None:
        import dgl.nn

        super().__init__()
        self.concat, bonds = concat, plan.config.schema.edge_width
        self.conv = dgl.nn.GATConv(
            inputs, channels, heads, attn_drop=plan.config.architecture.weight_dropout
        )
        self.edge = nn.Linear(bonds, heads, bias=False) if bonds else None

    def forward(self, h: Tensor, graph: Any) -> Tensor:
        out = self.conv(graph, h) if self.edge is None else self._with_bonds(h, graph, self.edge)
        return out.flatten(1) if self.concat else out.mean(1)

    def _with_bonds(self, h: Tensor, graph: Any, edge: nn.Module) -> Tensor:
        """DGL's GATConv takes no edge features, so these are its own operations with them."""
        from dgl import ops

        conv = self.conv
        z = conv.fc(h).view(len(h), *conv.attn_l.shape[1:])
        sums = ops.u_add_v(graph, (z * conv.attn_l).sum(-1), (z * conv.attn_r).sum(-1))
        weights = ops.edge_softmax(graph, conv.leaky_relu(sums + edge(graph.edata["x"])))
        return ops.u_mul_e_sum(graph, z, weights[..., None]) + conv.bias.view(z.shape[1:])


class Block(nn.Module):
    def __init__(
        self, layer: nn.Module, architecture: Architecture, inputs: int, width: int, final: bool
    ) -> None:
        super().__init__()
        self.layer, self.architecture, self.final = layer, architecture, final
        self.skip = (
            nn.Linear(inputs, width, False)
            if architecture.residual and inputs != width
            else nn.Identity()
        )
        self.norms = nn.ModuleList(
            nn.LayerNorm(width) if architecture.norm and not final else nn.Identity() for _ in "ab"
        )
        if hidden := architecture.feed_forward * width:
            self.mix = nn.Linear(width, width)
            self.network = nn.Sequential(
                nn.Linear(width, hidden),
                nn.ReLU(),
                nn.Dropout(architecture.dropout),
                nn.Linear(hidden, width),
            )

    def forward(self, h: Tensor, graph: Any) -> Tensor:
        out = self.layer(_dropped(h, self.architecture.dropout, self.training), graph)
        out = self.mix(out) if self.architecture.feed_forward else out
        out = self.norms[0](out + self.skip(h) if self.architecture.residual else out)
        if self.architecture.feed_forward:
            return self.norms[1](out + self.network(out))
        return out if self.final else elu(out)


class Network(nn.Module):
    def __init__(self, plan: Plan, layer: type[nn.Module], tuned: bool) -> None:
        super().__init__()
        self.architecture = architecture = plan.config.architecture
        inputs, outputs, width = (
            plan.config.schema.node_width,
            len(plan.config.task.outputs),
            architecture.width,
        )
        self.embed = nn.Linear(inputs, width) if architecture.input_projection else None
        self.blocks, self.readout = nn.ModuleList(), nn.Sequential()
        for index in range(architecture.layers):
            final = architecture.readout == "layer" and index == architecture.layers - 1
            size = width if index or self.embed else inputs
            heads, channels = (
                (architecture.output_heads, outputs)
                if final
                else (architecture.heads, architecture.channels)
            )
            conv = layer(plan, size, heads, channels, not final, tuned)
            self.blocks.append(Block(conv, architecture, size, outputs if final else width, final))
        if architecture.readout == "mlp":
            self.readout.extend([nn.Linear(width, width), nn.ReLU(), nn.Linear(width, outputs)])

    def forward(self, h: Tensor, graph: Any) -> Tensor:
        if self.embed:
            h = self.embed(
                _dropped(
                    h, self.architecture.dropout * self.architecture.drops_features, self.training
                )
            )
        for block in self.blocks:
            h = block(h, graph)
        return self.readout(h)


class Peer:
    """`example` is PyG with dense features and plain Adam. The others get fused Adam and CSR
    features where the data is sparse; `compiled` is `tuned` under `torch.compile`."""

    def __init__(self, kind: str, data: Dataset, plan: Plan, device: torch.device) -> None:
        assert data.labels is not None
        self.plan, self.device, self.dgl, tuned = plan, device, kind == "dgl", kind != "example"
        self.network = Network(plan, DglLayer if self.dgl else PygLayer, tuned).to(device)
        if kind == "compiled":
            for block in self.network.blocks[
                int(self.network.embed is None and isinstance(data.graph.features, SparseRows)) :
            ]:
                block.compile(dynamic=len(data) > 1)
        recipe, units = plan.recipe, StandardUnits(plan.config.task, data.labels)
        self.labels = units.standardised(data.labels).to(device)
        self.optimiser = torch.optim.Adam(
            self.network.parameters(),
            recipe.rate,
            weight_decay=recipe.weight_decay,
            fused=tuned or None,
        )
        self.objective, self.split = plan.config.task.objective, get_split(data, plan.split)
        graphs = [self._graph(data, index, tuned) for index in range(len(data))]
        self.whole = graphs[0] if len(data) == 1 else None
        if self.whole is None:
            loader: Any = DataLoader
            if self.dgl:
                import dgl

                loader = dgl.dataloading.GraphDataLoader
            pairs = [[(graphs[k][1], k) for k in part.tolist()] for part in self.split[:2]]
            self.loaders = (
                loader(pairs[0], batch_size=recipe.batch_size, shuffle=True),
                loader(pairs[1], batch_size=256),
            )

    def step(self) -> None:
        self.network.train()
        for outputs, labels in self._predictions(0):
            self.optimiser.zero_grad()
            self.objective.loss(outputs, labels, self.plan.recipe.robust).backward()
            if self.plan.recipe.clip:
                nn.utils.clip_grad_norm_(self.network.parameters(), 1)
            self.optimiser.step()

    def epoch(self) -> float:
        self.step()
        self.network.eval()
        with torch.no_grad():
            outputs, labels = map(torch.cat, zip(*self._predictions(1), strict=True))
        return float(score(self.plan.config.task.metric, outputs, labels))

    def _predictions(self, part: int) -> Iterator[tuple[Tensor, Tensor]]:
        if self.whole:
            yield self.network(*self.whole)[self.split[part]], self.labels[self.split[part]]
            return
        for batch, examples in self.loaders[part]:
            batch = batch.to(self.device)
            atoms = self.network(batch.ndata["x"] if self.dgl else batch.x, batch)
            owners = torch.repeat_interleave(batch.batch_num_nodes()) if self.dgl else batch.batch
            yield pyg.global_add_pool(atoms / 20, owners, len(examples)), self.labels[examples]

    def _graph(self, data: Dataset, index: int, tuned: bool) -> tuple[Tensor, Any]:
        part, norm = data.graph.select(index), self.plan.config.architecture.normalise
        x = part.features.to_dense()
        x = x if norm == "none" else normalize(x, p=int(norm[1]))
        x = x.to_sparse_csr() if tuned and isinstance(part.features, SparseRows) else x
        graph = Data(
            x if len(data) > 1 else None, part.edge_index, part.edge_features, num_nodes=len(x)
        )
        if self.dgl:
            import dgl

            graph = dgl.graph(tuple(part.edge_index), num_nodes=len(x))
            if part.edge_features is not None:
                graph.ndata["x"], graph.edata["x"] = x, part.edge_features
        return (x, graph) if len(data) > 1 else (x.to(self.device), graph.to(self.device))


def _dropped(h: Tensor, rate: float, training: bool) -> Tensor:
    if h.layout == torch.strided:
        return dropout(h, rate, training)
    values = dropout(h.values(), rate, training)
    return torch.sparse_csr_tensor(h.crow_indices(), h.col_indices(), values, h.shape)
