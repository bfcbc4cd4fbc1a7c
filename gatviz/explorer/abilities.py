"""What a picture can offer, from what its adapter can do."""

from gatviz.attention.adapters.adapter import Ability, Adapter
from gatviz.core.interventions import KINDS

_NEEDS = {"head": Ability.SWITCH_OFF, "gcn": Ability.FORCE_GCN}


def kinds_of_change(adapter: Adapter | None) -> list[str]:
    """An adapter with no ability at all has only a record, and no model to change."""
    if adapter is None or not adapter.abilities:
        return []
    return [kind for kind in KINDS if kind not in _NEEDS or adapter.can(_NEEDS[kind])]
