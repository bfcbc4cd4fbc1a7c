from dataclasses import replace

import pytest

import gatviz
from gatviz.training.twins import differ_only_in_seed, shipped_twin
from gatviz.ui.server.model_library import shipped_entries, twin_of


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("karate-gat", "karate-gcn"),
        ("cora-gat-paper", "cora-gcn-paper"),
        ("citeseer+random-gatv2", "citeseer+random-gcn"),
        ("esol-dot-transformer", "esol-gcn-transformer"),
        ("karate-gcn", None),
    ],
)
def test_the_app_and_the_command_line_find_the_same_twin(name, twin):
    entries = {entry.key: entry for entry in shipped_entries()}
    assert shipped_twin(gatviz.load_model(name)) == twin
    assert twin_of(entries[name], shipped_entries()) == entries.get(twin)


def with_card(entry, **fields):
    return replace(entry, header=(entry.config, replace(entry.card, **fields)))


def test_another_split_has_no_twin_and_another_seed_is_alike():
    entry = shipped_entries()[0]
    resplit = with_card(entry, split="random")
    assert twin_of(resplit, shipped_entries()) is None
    assert not differ_only_in_seed(entry, resplit)
    assert differ_only_in_seed(entry, with_card(entry, seed=99))
