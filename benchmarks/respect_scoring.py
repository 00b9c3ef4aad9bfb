"""Texts scored in a CPU second, against ConvoKit's politeness pipeline on the same texts.

    python benchmarks/respect_scoring.py REQUESTS.csv [--spacy-model NAME] [--convokit PYTHON]

REQUESTS.csv is the Stanford Politeness Corpus, whose texts hardly repeat. PYTHON is an interpreter that has convokit
and spaCy. Without it ConvoKit is taken to score 159 texts a second. Loading models is timed on neither side.
"""

import argparse
import subprocess
import time

import pandas as pd

from core.language import Rulebook, score_respect
from core.language.parsers import load_parser

CONVOKIT = """
import sys, time, pandas, spacy
from convokit import Corpus, Speaker, Utterance
from convokit.politenessStrategies import PolitenessStrategies
from convokit.text_processing import TextParser
texts = pandas.read_csv(sys.argv[1])["Request"]
parser = TextParser(spacy_nlp=spacy.load(sys.argv[2], disable=["ner"]), verbosity=0)
corpus = Corpus(utterances=[Utterance(id=str(n), speaker=Speaker(id="s"), text=t) for n, t in enumerate(texts)])
start = time.process_time()
PolitenessStrategies().transform(parser.transform(corpus))
print(len(texts) / (time.process_time() - start))
"""


def rate(texts, rulebook):
    score_respect(["Just warming up."], rulebook)
    start = time.process_time()
    score_respect(texts, rulebook)
    return len(texts) / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--convokit")
    options = parser.parse_args()
    texts, peer = pd.read_csv(options.requests)["Request"].tolist(), 159.0
    if options.convokit:
        command = [options.convokit, "-c", CONVOKIT, options.requests, options.spacy_model]
        peer = float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[-1])
    print(f"ConvoKit: {peer:,.0f} texts a CPU second")
    cases = {
        "default": (texts, Rulebook()),
        "default, 100 texts": (texts[:100], Rulebook()),
        "default, 50 times as many": ([f"{text} {copy}" for copy in range(50) for text in texts], Rulebook()),
        "as published": (texts, Rulebook(as_published=True)),
        "with spaCy": (texts, Rulebook(parser=load_parser("spacy", options.spacy_model))),
    }
    for name, case in cases.items():
        print(f"{name}: {(ours := rate(*case)):,.0f} texts a CPU second, {ours / peer:.1f}x")


if __name__ == "__main__":
    main()
