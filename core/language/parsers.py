"""The features that need a parse, from spaCy or stanza. One is used only when it is asked for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Ints
from core.errors import InputError
from core.extras import how_to_install
from core.language.tokens import split_sentences

_JUST = re.compile(r"\bjust\b", re.IGNORECASE)
_NOT_COMMANDS = frozenset({"be", "do", "have", "thank", "please", "hang"})
_MAX_WORDS = 1000
# spaCy's small model sees four tokens to each side, so later words cannot change the first one's tag.
_SPACY_OPENING = 5


class Word(NamedTuple):
    """`tag` is the Penn Treebank's, and `relation` is the word's to its head."""

    text: str
    lemma: str
    tag: str
    relation: str


@dataclass(frozen=True)
class Parser:
    """`parse` analyses sentences. `first_word` does so for their first words only, which may be quicker."""

    parse: Callable[[Sequence[str]], Iterable[list[Word]]]
    first_word: Callable[[Sequence[str]], Iterable[list[Word]]]
    versions: Mapping[str, str]


def count_parsed(texts: Sequence[str], parser: Parser, lemmas: Mapping[str, frozenset[str]]) -> dict[str, Ints]:
    sentences = [[" ".join(s.split()[:_MAX_WORDS]) for s in split_sentences(text)] for text in texts]
    distinct = dict.fromkeys(sentence for own in sentences for sentence in own)
    whole = [sentence for sentence in distinct if lemmas or _JUST.search(sentence)]
    parsed = dict(zip(whole, parser.parse(whole), strict=True))
    others = [sentence for sentence in distinct if sentence not in parsed]
    parsed |= zip(others, parser.first_word(others), strict=True)

    def total(count: Callable[[list[Word]], int]) -> Ints:
        return np.array([sum(count(parsed[sentence]) for sentence in own) for own in sentences], np.intp)

    def among(listed: frozenset[str]) -> Ints:
        return total(lambda words: sum(word.lemma.lower() in listed for word in words))

    return {
        "adverbial_just": total(lambda words: sum(w.text.lower() == "just" and w.relation == "advmod" for w in words)),
        "bald_command": total(
            lambda words: any(w.tag == "VB" and w.text.lower() not in _NOT_COMMANDS for w in words[:1])
        ),
        **{name: among(listed) for name, listed in lemmas.items()},
    }


def load_parser(name: str, model: str | None = None) -> Parser:
    """`model` is a spaCy package or folder, or stanza's folder of models. Nothing is ever downloaded."""
    if name not in _LOADERS:
        raise InputError(f"There is no parser {name!r}. Choose spacy or stanza.")
    try:
        return _LOADERS[name](model)
    except ImportError as error:
        raise InputError(f"{name} is not installed. {how_to_install(name)}") from error
    except OSError as error:
        command = "python -m spacy download en_core_web_sm" if name == "spacy" else "stanza.download('en') in Python"
        raise InputError(f"{name}'s English model was not found. Run {command}, or give --parser-model.") from error


def _spacy(model: str | None) -> Parser:
    import spacy

    pipeline = spacy.load(model or "en_core_web_sm", exclude=["ner", "senter"])

    def parse(sentences: Sequence[str], disable: Sequence[str] = ()) -> Iterator[list[Word]]:
        for document in pipeline.pipe(sentences, batch_size=256, disable=disable):
            yield [Word(token.text, token.lemma_, token.tag_, token.dep_) for token in document]

    def first_word(sentences: Sequence[str]) -> Iterator[list[Word]]:
        openings = [" ".join(sentence.split()[:_SPACY_OPENING]) for sentence in sentences]
        return (words[:1] for words in parse(openings, ["parser", "lemmatizer"]))

    meta = pipeline.meta
    return Parser(parse, first_word, {"spacy": spacy.__version__, f"{meta['lang']}_{meta['name']}": meta["version"]})


def _stanza(model: str | None) -> Parser:
    import stanza

    folder = {"dir": model} if model else {}
    steps = "tokenize,mwt,pos,lemma,depparse"
    pipeline = stanza.Pipeline(
        "en", processors=steps, tokenize_no_ssplit=True, download_method=None, verbose=False, **folder
    )

    def parse(sentences: Sequence[str]) -> Iterable[list[Word]]:
        return map(_stanza_words, pipeline.bulk_process(list(sentences))) if sentences else ()

    return Parser(parse, parse, {"stanza": stanza.__version__})


def _stanza_words(document: Any) -> list[Word]:
    return [Word(word.text, word.lemma or word.text, word.xpos, word.deprel) for word in document.iter_words()]


_LOADERS = {"spacy": _spacy, "stanza": _stanza}
