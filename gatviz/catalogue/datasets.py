"""The data sets on offer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gatviz.core.errors import look_up
from gatviz.core.levels import GRAPH, NODE
from gatviz.core.objectives import CLASSES, MULTILABEL, REGRESSION
from gatviz.core.tasks import Task

# Ends the name of a benchmark with as many random edges added as it has real ones.
RANDOM_EDGES = "+random"
# Marks files that have a benchmark's layout but not its size, so their scores are not its scores.
STAND_IN = "-stand-in"


@dataclass(frozen=True)
class Source:
    """Raw files that PyG parses. They stand in `root/folder`, under `GATVIZ_DATA` or the cache."""

    pyg_class: str  # empty for a plain table of SMILES
    pyg_name: str
    root: str
    folder: str
    urls: Mapping[str, str]  # by file name
    examples: int  # nodes or molecules in a whole download
    # Required for pickles, which run code when they are opened.
    sha256: Mapping[str, str] = field(default_factory=dict)
    # What a zip archive among the files must unpack to.
    unpacked: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return f"{self.root}/{self.folder}".rstrip("/")

    @property
    def files(self) -> tuple[str, ...]:
        return self.unpacked or tuple(self.urls)


@dataclass(frozen=True)
class DatasetRow:
    title: str
    summary: str
    task: Task
    recipes: Mapping[str, Mapping[str, Any]]  # its own, default first, with what differs here
    # module:function, given the name and row
    loader: str = "gatviz.data.benchmarks.pyg_parsers:load"
    source: Source | None = None
    split: str = "public"  # the name of the split that comes with it
    takes_random_edges: bool = True
    substructure: str = ""  # SMARTS of the atoms that decide the label, where that is known


def _classes(*names: str) -> Task:
    return Task(NODE, CLASSES, "accuracy", names)


def _under(url: str, *files: str) -> dict[str, str]:
    return {file: f"{url}/{file}" for file in files}


def _web_pages(name: str, nodes: int) -> DatasetRow:
    url = "https://raw.githubusercontent.com/graphdml-uiuc-jlu/geom-gcn/master"
    key = name.lower()
    urls = _under(f"{url}/new_data/{key}", "out1_node_feature_label.txt", "out1_graph_edges.txt")
    urls |= _under(f"{url}/splits", *(f"{key}_split_0.6_0.2_{k}.npz" for k in range(10)))
    return DatasetRow(
        name,
        f"{nodes} university web pages and their directed links, mostly across classes.",
        _classes(*(f"Class {k}" for k in range(5))),
        {"full": {"dropout": 0.2, "residual": True, "patience": 100}},
        source=Source("WebKB", name, "WebKB", f"{key}/raw", urls, nodes),
        split="first standard",
    )


def _heterophilous(name: str, nodes: int) -> Source:
    url, key = "https://github.com/yandex-research/heterophilous-graphs/raw/main/data", name.lower()
    return Source(
        "HeterophilousGraphDataset",
        name,
        "Heterophilous",
        f"{key}/raw",
        _under(url, f"{key}.npz"),
        nodes,
    )


def _molecules(
    title: str, summary: str, task: Task, source: Source | None, **changes: Any
) -> DatasetRow:
    recipes = {"molecule": changes}
    return DatasetRow(title, summary, task, recipes, source=source, takes_random_edges=False)


def _molecule_net(name: str, file: str, rows: int) -> Source:
    urls = _under("https://deepchemdata.s3-us-west-1.amazonaws.com/datasets", file)
    return Source("MoleculeNet", name, "MoleculeNet", f"{name.lower()}/raw", urls, rows)


def _quantity(name: str, unit: str) -> Task:
    return Task(GRAPH, REGRESSION, "rmse", (name,), unit)


def _yes_or_no(no: str, yes: str) -> Task:
    return Task(GRAPH, CLASSES, "auc", (no, yes))


_DRUG_LIKE = {"layers": 4, "norm": False, "dropout": 0.1, "weight_decay": 0.1, "batch_size": 64}
_SHCHUR_URL = "https://github.com/shchur/gnn-benchmark/raw/master/data/npz"
_AMES_URL = (
    "https://github.com/xiongxxl/SPABA/raw/2f38ae64e709c29bb1d77c6ae26c732bebd6c12f"
    "/attention/examples/data/orign_data/Ames_smi/Ames.csv"
)
_CORA_SHA256 = {
    "ind.cora.allx": "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543",
    "ind.cora.ally": "2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71",
    "ind.cora.graph": "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d",
    "ind.cora.test.index": "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875",
    "ind.cora.tx": "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a",
    "ind.cora.ty": "41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad",
    "ind.cora.x": "23cfa55d91c6f624233f5eb7b6e3f141f1bd2b2ae39608a63cf5d084bb27baab",
    "ind.cora.y": "94465c14eb53e04ca262198dcbb2521ee8af60fb3f3d546cd6ca24a511b0e7d1",
}
_BUNDLED = "gatviz.data.benchmarks.arrays:load_bundled"

DATASETS = {
    "pubmed": DatasetRow(
        "PubMed",
        "19,717 papers on diabetes, linked by citations.",
        _classes("Experimental diabetes", "Type 2 diabetes", "Type 1 diabetes"),
        {"full": {"dropout": 0.1},
         "paper": {"output_heads": 8, "rate": 0.01, "weight_decay": 1e-3, "keep": "score",
                   "value_dropout": 0.0, "patience": 200}},
        _BUNDLED,
    ),
    "citeseer": DatasetRow(
        "CiteSeer",
        "3,327 computer science papers, linked by citations.",
        _classes("AI", "Machine learning", "Information retrieval", "Databases", "Agents", "HCI"),
        {"full": {"dropout": 0.5}, "paper": {"keep": "score"}},
        _BUNDLED,
    ),
    "cora": DatasetRow(
        "Cora",
        "2,708 machine learning papers, linked by citations.",
        _classes("Theory", "Reinforcement learning", "Genetic algorithms", "Neural networks",
                 "Probabilistic methods", "Case-based", "Rule learning"),
        {"full": {"dropout": 0.5}, "paper": {}},
        source=Source(
            "Planetoid", "Cora", "Planetoid", "Cora/raw",
            _under("https://github.com/kimiyoung/planetoid/raw/master/data", *_CORA_SHA256),
            2708, _CORA_SHA256,
        ),
    ),
    "karate": DatasetRow(
        "Karate club",
        "34 members of a club that split in two.",
        _classes("Mr. Hi", "Officer"),
        {"small": {}},
        "gatviz.data.benchmarks.generated:karate",
        split="four-a-side",
    ),
    "cora_ml": DatasetRow(
        "Cora-ML",
        "2,995 machine learning papers, with the words of their abstracts.",
        _classes("Case-based", "Theory", "Genetic algorithms", "Probabilistic methods",
                 "Neural networks", "Rule learning", "Reinforcement learning"),
        {"full": {"dropout": 0.5}},
        # This copy holds the vocabulary as a plain array; the one PyG fetches is a pickle.
        source=Source(
            "CitationFull", "Cora_ML", "CitationFull", "cora_ml/raw",
            _under("https://github.com/danielzuegner/gnn-meta-attack/raw/master/data",
                   "cora_ml.npz"),
            2995,
        ),
    ),
    "minesweeper": DatasetRow(
        "Minesweeper",
        "A synthetic 100 × 100 board. Half the cells show how many neighbours are mines.",
        Task(NODE, CLASSES, "auc", ("Safe", "Mine")),
        {"residual": {}},
        source=_heterophilous("Minesweeper", 10_000),
        split="first standard",
    ),
    "tolokers": DatasetRow(
        "Tolokers",
        "11,758 crowd workers, with a million links and large hubs. Which were banned?",
        Task(NODE, CLASSES, "auc", ("Not banned", "Banned")),
        {"full": {"dropout": 0.1, "normalise": "none", "residual": True, "norm": True}},
        source=_heterophilous("Tolokers", 11_758),
        split="first standard",
    ),
    "photo": DatasetRow(
        "Amazon Photo",
        "7,650 products, linked when they are bought together.",
        _classes("Film photography", "Digital cameras", "Binoculars and scopes", "Lenses",
                 "Tripods and monopods", "Video surveillance", "Lighting and studio", "Flashes"),
        {"full": {}},
        source=Source("Amazon", "Photo", "Amazon", "Photo/raw",
                      _under(_SHCHUR_URL, "amazon_electronics_photo.npz"), 7650),
    ),
    "coauthor_cs": DatasetRow(
        "Coauthor CS",
        "18,333 computer scientists, linked when they wrote a paper together.",
        _classes("Bioinformatics", "Machine learning", "Computer vision", "NLP", "Graphics",
                 "Networks", "Security", "Databases", "Data mining", "Game theory", "HCI",
                 "Information theory", "Medical informatics", "Robotics", "Theory"),
        {"full": {}},
        source=Source("Coauthor", "CS", "Coauthor", "CS/raw",
                      _under(_SHCHUR_URL, "ms_academic_cs.npz"), 18_333),
    ),
    "million": DatasetRow(
        "A million nodes",
        "Generated, with 20 million edges and great hubs. It takes a few gigabytes.",
        _classes(*(f"Class {k}" for k in range(8))),
        {"full": {"dropout": 0.1, "epochs": 10}},
        "gatviz.data.benchmarks.skewed:skewed",
        split="random",
        takes_random_edges=False,
    ),
    "texas": _web_pages("Texas", 183),
    "wisconsin": _web_pages("Wisconsin", 251),
    "ppi": DatasetRow(
        "PPI",
        "24 protein interaction graphs with 121 labels a protein. Test graphs are unseen.",
        Task(NODE, MULTILABEL, "micro-f1", tuple(f"Label {k}" for k in range(121))),
        {"inductive": {}},
        source=Source(
            "PPI", "", "PPI", "raw", {"ppi.zip": "https://data.dgl.ai/dataset/ppi.zip"}, 56_944,
            unpacked=tuple(
                f"{part}_{file}"
                for part in ("train", "valid", "test")
                for file in ("feats.npy", "graph_id.npy", "graph.json", "labels.npy")
            ),
        ),
        split="by-graph",
    ),
    "lookup": DatasetRow(
        "Dictionary lookup",
        "Generated. Each query must find the one key that shares its letter, and give its value.",
        _classes(*(f"Value {k}" for k in range(10))),
        {"lookup": {}},
        "gatviz.data.benchmarks.generated:lookup",
        split="by-graph",
        takes_random_edges=False,
    ),
    "esol": _molecules(
        "ESOL",
        "Measured solubility in water of 1,128 small molecules.",
        _quantity("Solubility", "log mol/L"),
        _molecule_net("ESOL", "delaney-processed.csv", 1128),
    ),
    "freesolv": _molecules(
        "FreeSolv",
        "Measured hydration free energy of 642 small molecules.",
        _quantity("Hydration free energy", "kcal/mol"),
        _molecule_net("FreeSolv", "SAMPL.csv", 642),
    ),
    "lipophilicity": _molecules(
        "Lipophilicity",
        "Measured octanol/water distribution at pH 7.4 of 4,200 drug-like molecules.",
        _quantity("Lipophilicity", "log D"),
        _molecule_net("Lipo", "Lipophilicity.csv", 4200),
        **_DRUG_LIKE, epochs=130, robust=True,
    ),
    "bbbp": _molecules(
        "BBBP",
        "Whether each of about 2,000 molecules crosses the blood-brain barrier.",
        _yes_or_no("Stays out of the brain", "Enters the brain"),
        _molecule_net("BBBP", "BBBP.csv", 2050),
        **_DRUG_LIKE, split="scaffold", epochs=30,
    ),
    "bace": _molecules(
        "BACE",
        "Whether each of 1,513 molecules inhibits β-secretase 1.",
        _yes_or_no("No BACE-1 inhibitor", "BACE-1 inhibitor"),
        _molecule_net("BACE", "bace.csv", 1513),
        **_DRUG_LIKE, split="scaffold", epochs=40,
    ),
    "ames": _molecules(
        "Ames",
        "Whether each of 6,512 molecules is a mutagen in the Ames test.",
        _yes_or_no("Not a mutagen", "Mutagen"),
        Source("", "Ames", "Ames", "", {"ames_hansen.csv": _AMES_URL}, 6512),
        **_DRUG_LIKE, epochs=30,
    ),
    "nci_benzene": DatasetRow(
        "NCI benzene",
        "Find a benzene ring in 5,000 NCI molecules. The atoms that decide the label are known.",
        _yes_or_no("No benzene ring", "Has a benzene ring"),
        {"molecule": {"epochs": 10, "keep": "loss"}},
        "gatviz.data.molecules.build:nci_substructure",
        takes_random_edges=False,
        substructure="c1ccccc1",
    ),
}  # fmt: skip
_ALIASES = {"cora-ml": "cora_ml", "lipo": "lipophilicity"}


def base_name(name: str) -> str:
    """The catalogue's spelling of a name, without its endings."""
    stem = str(name).strip().lower().removesuffix(RANDOM_EDGES).removesuffix(STAND_IN)
    return _ALIASES.get(stem, stem)


def dataset_row(name: str) -> DatasetRow:
    return look_up(DATASETS, base_name(name), "data set")


def dataset_title(name: str) -> str:
    row = DATASETS.get(base_name(name))
    if row is None:
        return name
    title = f"{row.title} stand-in (not the benchmark)" if STAND_IN in name else row.title
    return f"{title} with random edges" if name.endswith(RANDOM_EDGES) else title
