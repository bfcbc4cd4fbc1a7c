"""Diagnose and the scores in view, without a browser."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

import pytest
import torch
from streamlit.testing.v1 import AppTest
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GAT, AttentionalAggregation

import gatviz
from gatviz.data.read import read_upload
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.upload import Upload
from gatviz.data.splits import get_split
from gatviz.jobs.job import Request
from gatviz.jobs.own_data import Reading
from gatviz.jobs.queue import JobQueue
from gatviz.jobs.store import Store
from gatviz.jobs.worker import work
from gatviz.training.seed_scores import shipped_scores_by_seed
from gatviz.ui.server import exhibits, model_library, resources
from gatviz.ui.server.resources import QUEUE
from gatviz.ui.server.seeds import Seeds
from gatviz.ui.widgets.model_menu import Choice
from gatviz.ui.widgets.score_line import score_line
from tests import zoo


@pytest.fixture(autouse=True)
def quick_explanations(monkeypatch):
    whole = gatviz.analysis.faithfulness
    monkeypatch.setattr(gatviz.analysis, "faithfulness", partial(whole, examples=1))


def script():
    from gatviz.ui.pages import diagnose
    from gatviz.ui.widgets import address_bar

    address_bar.arrive("diagnose")
    diagnose.show()


def diagnose(visitor="nobody", **link):
    app = AppTest.from_function(script, default_timeout=120)
    app.session_state["visitor"] = visitor
    app.query_params.update(link)
    assert not app.run().exception
    return app


def readable(text):
    return text.replace("\\", "").replace("\u2060", "").replace("**", "")


def text_of(app):
    return readable(" ".join(each.value for each in (*app.markdown, *app.caption, *app.info)))


def shipped(name):
    return next(each for each in model_library.shipped_entries() if each.key == name)


def accuracy(model, data):
    test = get_split(data, model.card.split).test
    found = gatviz.record(model, data).outputs[test].argmax(1)
    return f"{(found == data.labels[test].numpy()).mean():.1%}"


@pytest.fixture
def visitor(monkeypatch):
    """Their jobs wait until `finish` is called."""
    monkeypatch.setattr(JobQueue, "_run_next", lambda self: None)
    name = uuid4().hex
    yield name
    for job in Store(name).jobs():
        QUEUE.cancel(job)


def finish(store):
    for job in store.jobs():
        if not job.outcome():
            work(job)
            QUEUE.cancel(job)


def run_seeds(store, *seeds):
    for seed in seeds:
        work(store.new_job(Request("karate", "gat", "small", seed, {"epochs": 2})))


def seeds_of(key, store, name="karate"):
    models = model_library.models_for(name, model_library.entries(store))
    return Seeds(next(each for each in models if each.key == key), models, name, store)


@pytest.mark.parametrize(
    ("trained_on", "in_view", "says"),
    [
        ("pubmed", "pubmed+random", "trained on PubMed without the random edges"),
        ("citeseer+random", "citeseer", "trained on CiteSeer with random edges, not on"),
    ],
)
def test_scores_are_those_of_the_graph_in_view(trained_on, in_view, says):
    models, data = (
        [shipped(f"{trained_on}-{s}") for s in ("gat", "gcn")],
        resources.dataset(in_view),
    )
    line = readable(score_line(Choice(*models, None), data, in_view))
    assert says in line
    for entry in models:
        assert f"{entry.name} {accuracy(entry.load(), data)}" in line
        assert f"{entry.name} {entry.card.metrics['test']:.1%}" not in line
    scores = seeds_of(models[0].key, Store("nobody"), in_view).scores()
    assert {seed: f"{score:.1%}" for seed, score in scores.items()} == {
        0: accuracy(models[0].load(), data)
    }


def test_a_model_on_another_file_is_scored_on_that_file(visitor):
    ties = "source,target\n" + "".join(f"n{k},n{(k + 1) % 200}\n" for k in range(200))

    def files(age):
        rows = "".join(f"n{k},{age(k)},{'ab'[k // 100]}\n" for k in range(200))
        return [
            Upload("ties.csv", ties.encode()),
            Upload("people.csv", f"id,age,club\n{rows}".encode()),
        ]

    options, store = ReadOptions(features=("age",)), Store(visitor)
    first, second = files(lambda k: 20 + k / 4), files(lambda k: 70 - k / 4)
    model = gatviz.train(read_upload(*first, options), target="club", epochs=20)
    store.add_upload(model.save(store.folder / "m.safetensors").read_bytes(), "m")
    (entry,) = model_library.upload_entries(store)
    fingerprint = read_upload(*second, options).source.fingerprint
    reading = Reading(("ties.csv", "people.csv"), fingerprint, (), None, options)
    source = store.keep_files(entry.subject, entry.config.task, reading, second)
    data = resources.dataset(source)
    line = readable(score_line(Choice(entry, None, None), data, source))
    assert "trained on another version of ties.csv" in line
    # The ages are the other way round, so what was right is now wrong.
    assert model.metrics["test"] == 1
    assert "AUC over 200 test nodes, GAT 0.000" in line


def test_diagnose_says_what_was_scored_and_gives_each_head_a_sentence():
    text = text_of(diagnose(data="karate", edges="random", model="karate-gat"))
    data = gatviz.load_dataset("karate+random")
    assert "without the random edges" in text
    assert f"Measured on {len(get_split(data, 'four-a-side').test)} test nodes" in text
    record = gatviz.survey(gatviz.load_model("karate-gat"), data)
    assert all(sentence in text for sentence in gatviz.analysis.head_rules(record).sentence)


def test_the_gain_is_charted_in_two_parts_and_seeds_are_offered_only_if_too_few():
    spread, single = (
        diagnose(data="citeseer"),
        diagnose(data="citeseer", edges="random", model="citeseer-gatv2"),
    )
    assert "Over 5 seeds" in text_of(spread)
    assert not spread.button
    assert [each.label for each in single.button] == ["Train 2 more seeds"]
    record = gatviz.survey(gatviz.load_model("citeseer-gatv2"), resources.dataset("citeseer"))
    parts = gatviz.analysis.gain_parts(record)
    drawn = json.loads(spread.get("plotly_chart")[0].proto.spec)["data"]
    assert [trace["x"][0] for trace in drawn] == pytest.approx([*100 * parts.gain])
    lows = [trace["x"][0] - trace["error_x"]["arrayminus"][0] for trace in drawn]
    assert lows == pytest.approx([*100 * parts.low])


def test_a_gcn_gets_no_green_badge():
    text = text_of(diagnose(data="karate", model="karate-gcn"))
    assert "No verdict" in text
    assert "green-badge" not in text


def test_the_shipped_spread_is_used_and_its_seeds_are_not_trained_again():
    seeds = seeds_of("citeseer-gat", Store("nobody"), "citeseer")
    assert seeds.scores() == shipped_scores_by_seed(seeds.model.card)
    assert seeds.control().scores() == shipped_scores_by_seed(shipped("citeseer-uniform").card)
    assert seeds.can_train()
    assert seeds.unused(2) == [len(seeds.scores()), len(seeds.scores()) + 1]


def test_the_selected_model_is_always_in_its_own_comparison(visitor):
    store = Store(visitor)
    run_seeds(store, 7, 7, 0, 1, 2, 3)
    seeds = seeds_of("run1-gat", store)
    assert [each.key for each in seeds.models.values()] == [f"run{k}-gat" for k in (1, 3, 4, 5, 6)]
    assert list(seeds.scores()) == list(seeds.control().scores()) == [0, 1, 2, 3, 7]
    app = diagnose(visitor, data="karate", model="run1-gat", section="seeds")
    assert set(app.table[0].value.Seeds) == {f"7 and {k}" for k in range(4)}
    assert "over 5 seeds" in text_of(app)


def test_no_seed_is_trained_twice_and_a_reload_shows_the_run(visitor):
    store = Store(visitor)
    run_seeds(store, 0)
    link = {"data": "karate", "model": "run1-gat", "section": "seeds"}
    tabs = [diagnose(visitor, **link) for _ in range(2)]
    for tab in tabs:
        next(b for b in tab.button if b.label == "Train another seed").click().run()
    assert [job.request.seed for job in store.jobs()] == [1, 0]
    reloaded = diagnose(visitor, **link)
    assert "Training seed 1" in text_of(reloaded)
    assert not reloaded.button
    finish(store)
    seeds = seeds_of("run1-gat", store)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(seeds.train, [[1, 2]] * 4))
    assert [job.request.seed for job in store.jobs()] == [2, 1, 0]


def test_a_cancelled_seed_is_free_again_and_other_settings_take_none(visitor):
    store = Store(visitor)
    run_seeds(store, 0)
    seeds = seeds_of("run1-gat", store)
    QUEUE.submit(store, Request("karate", "gat", "small", 1, {"epochs": 3}))
    assert (seeds.running(), seeds.unused(1)) == ([], [1])
    seeds.train([1])
    assert seeds.unused(1) == [2]
    QUEUE.cancel(*seeds.running())
    assert seeds.unused(1) == [1]


class Pooling(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.pool, self.out = AttentionalAggregation(torch.nn.Linear(9, 1)), torch.nn.Linear(9, 1)

    def forward(self, x, batch):
        return self.out(self.pool(x, batch))


def without_a_test_set():
    club = KarateClub()[0]
    data = Data(x=club.x, edge_index=club.edge_index, y=club.y)
    return gatviz.record(GAT(34, 8, 2, 4, heads=2), data)


RECORDS = {
    "attentive_fp": lambda: gatviz.record(*zoo.attentive_fp()[:2], returns="values"),
    "pooling": lambda: gatviz.survey(Pooling(), zoo.molecules(), returns="values"),
    "unsplit": without_a_test_set,
    "ours": lambda: gatviz.survey(gatviz.load_model("karate-gat"), gatviz.load_dataset("karate")),
}


@pytest.mark.parametrize("saved", [False, True], ids=["live", "saved"])
@pytest.mark.parametrize("name", RECORDS)
def test_every_section_finishes_for_a_users_model(name, saved, monkeypatch, tmp_path):
    monkeypatch.setattr(exhibits, "HOSTED", [])
    record = RECORDS[name]()
    record = gatviz.load_record(record.save(tmp_path / "r.gatviz")) if saved else record
    exhibits.host(name, [record])
    for section in ("heads", "preferences", "explanations", "seeds"):
        text = text_of(diagnose(section=section))
        assert text.count("-badge[") == 3
        assert "trained on" not in text or name != "ours"
        assert ("Scores are the" in text) == (name == "ours")
