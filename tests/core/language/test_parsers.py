"""spaCy runs with its real model. No stanza model runs: its document objects are built from a written parse."""

import os
import sys
from dataclasses import replace

import pandas as pd
import pytest

from core.errors import InputError
from core.language import Rulebook, count_features, score_respect
from core.language.parsers import load_parser

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def spacy():
    if not (model := os.environ.get("PLAINVIEW_TEST_SPACY_MODEL")):
        pytest.skip("set PLAINVIEW_TEST_SPACY_MODEL to en_core_web_sm or its folder")
    return load_parser("spacy", model)


def test_spacy_finds_commands_and_adverbs(spacy):
    texts = ["Fasten your belt. Thank you.", "I just need it.", "It was a just and fair decision.", "Have a seat.", ""]
    counts = count_features(texts, Rulebook(parser=spacy))
    assert (counts.bald_command.tolist(), counts.adverbial_just.tolist()) == ([1, 0, 0, 0, 0], [0, 1, 0, 0, 0])
    assert count_features(texts).bald_command[0] == 0
    assert score_respect(map(str.upper, texts), Rulebook(parser=spacy)).equals(
        score_respect(texts, Rulebook(parser=spacy))
    )


def test_spacy_gives_lemmas(spacy):
    rulebook = Rulebook(True, spacy, lemmas={"negative_words": frozenset({"fight"})})
    assert count_features(["They fought."], rulebook).negative_words[0] == 1


def test_tagging_only_the_opening_changes_nothing(spacy, shared):
    texts = pd.read_csv(shared / "data" / "politeness" / "wikipedia.csv").Request[:500].tolist()
    quick, full = (count_features(texts, Rulebook(parser=p)) for p in (spacy, replace(spacy, first_word=spacy.parse)))
    assert quick.bald_command.sum() > 10
    assert quick.equals(full)


def test_stanza_documents(monkeypatch):
    stanza = pytest.importorskip("stanza")
    parses = {
        "fasten it.": "fasten/fasten/VB/root it/it/PRP/obj",
        "i just fought.": "i/I/PRP/nsubj just/just/RB/advmod fought/fight/VBD/root",
        "a just law.": "a/a/DT/det just/just/JJ/amod law/law/NN/root",
    }

    def document(sentence):
        words = (
            dict(zip(("text", "lemma", "xpos", "deprel"), word.split("/"), strict=False))
            for word in parses[sentence].split()
        )
        return stanza.Document([[{"id": number, **word} for number, word in enumerate(words, 1)]], text=sentence)

    class Written:
        def __init__(self, language, *, download_method, **settings):
            assert download_method is None

        def bulk_process(self, sentences):
            return list(map(document, sentences))

    monkeypatch.setattr(stanza, "Pipeline", Written)
    rulebook = Rulebook(parser=load_parser("stanza"), lemmas={"negative_words": frozenset({"fight"})})
    counts = count_features(["Fasten it. I just fought.", "A just law."], rulebook)
    assert counts[["bald_command", "adverbial_just", "negative_words"]].to_numpy().tolist() == [[1, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize("name", ["spacy", "stanza"])
def test_a_parser_without_its_model_or_package_is_an_error(name, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"model was not found|not installed"):
        load_parser(name, str(tmp_path / "absent"))
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(InputError, match=rf"pip install '\.\[{name}\]'"):
        load_parser(name)
