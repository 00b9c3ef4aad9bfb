import math
import string

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.language import Rulebook, count_features, explain_score, score_respect
from core.language.checklist import checklist
from core.records.speech.word_lists import read_inquirer, read_liwc

# For each feature, texts that have it once, and texts that must not have it. Bars part them.
CASES = {
    "adverbial_just": ("Just relax.|I'll just check.", "Justice is slow.|Adjust it.|There was just cause."),
    "apologizing": ("Sorry.|My bad.|Excuse me, sir.", "That is no excuse.|It's my badge."),
    "ask_for_agency": ("Can I see it?|Do me a favor.|Let me look.", "Let men pass.|I can see it."),
    "bald_command": (
        "Step out.|Okay. Give it here.",
        "I step out.|Be nice.|Please step out.|Hang on.|Mr. Park is here.",
    ),
    "colloquialism": ("Y'all wait.|It ain't so.|Keep walkin' now.", "Keep walking.|That is Kevin's car."),
    "conditional": ("Call if you can.", "That is iffy."),
    "disfluency": ("Well I thi- no.|That-that's it.|I was-- no.", "A follow-up.|Uh-huh.|Re-register it.|Well - no."),
    "filled_pauses": ("Um, yes.|It's, uhh, here.", "Uh-huh.|Uh huh.|Umbrella."),
    "first_names": (
        "Thanks, John.|Latoya, wait.|Hey Mike, stop.",
        "Will you wait?|Turn on Grant.|It's due in May.|See, it works.",
    ),
    "formal_titles": (
        "Yes, sir.|Ma'am, wait.|Thank you miss.|Mrs. Lee.",
        "The MRI.|See msg.|Did you miss it?|Sirens.|That lady left.",
    ),
    "for_me": ("Sign for me.", "It is for men."),
    "for_you": ("This is for you.", "For your car.|There is a warrant out for you."),
    "give_agency": ("You can go.|I'll let you go.", "Can you go?|You can't go."),
    "gratitude": ("Thank you.|I appreciate it.", "A thankless job."),
    "goodbye": ("Bye.|See you later.", "See you at court.|Drive by."),
    "hands_on_the_wheel": (
        "Hands on the wheel.|Keep your hands where I can see them.",
        "Raise a hand. I see.|The wheel is flat.|Hand it over so I can see.",
    ),
    "hedges": ("Maybe so.|It's kind of late.", "How kind.|The mayor."),
    "impersonal_pronouns": ("Take it.|Something fell.", "Take him.|An item."),
    "informal_titles": (
        "Okay, bro.|Come on, my man.|You guys wait.",
        "The light is broken|Is that your son?|I brought it.|That guy left.|Your baby brother?",
    ),
    "introductions": ("Hello.|I'm Officer Doe.|How's it going?", "This is high.|I called another officer."),
    "last_names": (
        "Mr. Okwuelu, wait.|Okay, Miss White.",
        "Do you know why?|Good. White Street.|Don't miss it.|Mr. and",
    ),
    "negation": ("I don't know.|Never again.", "Note the knot."),
    "negative_words": ("That's stupid.", "A warning at this stop.|You're under arrest."),
    "positive_words": ("That's great.", "Your hand.|Pay the fine.|Mr. Love."),
    "please": ("Please wait.", "I'm pleased."),
    "questions": ("Is it yours?", "It is yours."),
    "reassurance": ("It's okay.|Don't worry.|No problem.", "That is a problem.|Okay."),
    "safety": ("Drive safely.|For your safety.", "At Safeway.|It's unsafe.|For my safety."),
    "swear_words": ("Damn it.", "Hello.|I assume so."),
    "tag_question": ("It's yours, right?|You live here, don't you?", "Turn right.|Do you?"),
    "reason_for_stop": ("I pulled you over.|The reason is speed.", "Be reasonable.|Stop your car."),
    "time_minimizing": ("One second.|I'll be right back.|We'll make this real quick.", "Ten minutes.|Go back right."),
}
AUTHORS = {
    "So let me see that registration stuff, bro.": -1.03,
    "Where are you guys coming from? Don't lie.": -0.57,
    "It just says that, uh, you've fixed it. No problem. Thank you very much, sir.": 2.07,
}
PHRASES = [text for pair in CASES.values() for texts in pair for text in texts.split("|")]
speech = st.lists(st.sampled_from(PHRASES) | st.text(string.printable + "¶ßéİ", max_size=8), max_size=6).map(" ".join)


def test_all_32_features_have_cases():
    assert list(count_features([""])) == list(count_features([""], Rulebook(True))) == list(CASES)
    assert len(CASES) == 32


@pytest.mark.parametrize("feature", CASES)
def test_what_a_feature_must_and_must_not_match(feature):
    must, must_not = (texts.split("|") for texts in CASES[feature])
    counts = dict(zip(must + must_not, count_features(must + must_not)[feature], strict=True))
    assert counts == dict.fromkeys(must, 1) | dict.fromkeys(must_not, 0)


@given(speech)
def test_case_and_apostrophes_never_matter(text):
    scores = score_respect([text, text.upper(), text.lower(), text.title(), text.replace("'", "\u2019")])
    assert len(scores.drop_duplicates()) == 1


@given(st.lists(speech, max_size=5), st.booleans())
def test_a_score_is_its_parts_whatever_its_neighbours(texts, as_published):
    rulebook = Rulebook(as_published)
    alone = [explain_score(text, rulebook)["respect"].sum() for text in texts]
    assert score_respect(texts, rulebook).respect.tolist() == pytest.approx(alone)


def test_the_formula_and_missing_texts():
    scores = score_respect(pd.Series(["Sir, sir?", None], index=[5, 3]))
    assert scores.loc[5].tolist() == pytest.approx(
        [-0.18 + 0.73 * math.log(3) - 0.2 * math.log(2), 0.26 + 0.96 * math.log(3) + 0.26 * math.log(2)]
    )
    assert scores.loc[3].isna().all()


def test_the_literal_rules_come_near_the_authors_and_keep_their_misfires():
    literal = Rulebook(as_published=True)
    scores = score_respect(AUTHORS, literal).respect
    assert scores.is_monotonic_increasing
    assert scores.tolist() == pytest.approx(list(AUTHORS.values()), abs=0.25)
    counts = count_features(["The light is broken", "Do you know why?", "do you know why?"], literal)
    assert (counts.informal_titles[0], counts.last_names[1], counts.last_names[2]) == (1, 1, 0)


def test_the_default_score_follows_real_raters(shared):
    requests = pd.read_csv(shared / "data" / "politeness" / "wikipedia.csv")
    assert score_respect(requests.Request).respect.corr(requests["Normalized Score"]) >= 0.42


def test_a_users_own_dictionaries(tmp_path):
    categories = "%\n9\tipron\n19\tnegate\n22\tswear\n135\ttentat (Tentative)\n%\n"
    words = "it\t9\nit's\t9\ndon't\t19\ndarn*\t22\nlike\t(02 134)135/464\t253\nin a way\t135\n"
    (tmp_path / "own.dic").write_text(categories + words)
    (tmp_path / "own.csv").write_text("Entry,Source,Positiv,Negativ\nLIE#2,H4,,Negativ\nFIX,H4,Positiv,\nCAR,H4,,\n")
    rulebook = Rulebook(True, None, read_liwc(tmp_path / "own.dic"), read_inquirer(tmp_path / "own.csv"))
    counts = count_features(
        ["It's darned great, like, in a way. Don't. Maybe he lied and fixes no cars."], rulebook
    ).iloc[0]
    changed = ["impersonal_pronouns", "negation", "swear_words", "hedges", "negative_words", "positive_words"]
    assert counts[changed].tolist() == [1] * 6


def test_the_checklist():
    turns = pd.DataFrame(
        [
            (0, "Hi, I'm Officer Doe.", 10),
            (0, "I stopped you for speeding. Where are you going, sir?", 25),
            (0, "Drive safe.", 90),
            (1, "Hello. Do you know the reason I stopped you?", 0),
            (1, "No worries. " + "Well " * 40 + ".", 30),
            (2, "Word " * 44 + ". Your tail light is out.", np.nan),
        ],
        columns=["stop", "text", "start"],
    )
    found = checklist(turns)
    assert found.drop(columns="seconds").astype(int).to_dict("list") == {
        "greeting_and_introduction": [1, 0, 0],
        "reason_given": [1, 0, 1],
        "reason_early": [1, 0, 0],
        "safety": [1, 0, 0],
        "reassurance": [0, 1, 0],
        "formal_title": [1, 0, 0],
        "words": [9, 52, 50],
    }
    assert found.seconds.tolist() == pytest.approx([15, 30, np.nan], nan_ok=True)
