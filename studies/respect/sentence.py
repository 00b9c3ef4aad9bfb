"""`python -m studies.respect.sentence TEXT`: one text's scores, feature by feature."""

from importlib import import_module

from pydantic import Field

from studies._shared.command import new_app, options_command
from studies._shared.options import BaseOptions
from studies.respect.options import LanguageOptions


class SentenceOptions(LanguageOptions, BaseOptions):
    """Score one sentence for Respect and Formality, and show what each feature added."""

    text: str = Field(description="What the officer said, in quotation marks.")


def show(options: SentenceOptions) -> None:
    rulebook = import_module("studies.respect.rules").rulebook_for(options)
    parts = import_module("core.language").explain_score(options.text, rulebook)
    print(f"{'Feature':<22}{'Count':>6}{'Respect':>10}{'Formality':>11}")
    for feature, respect, formality, count in parts.itertuples():
        print(f"{feature:<22}{'' if feature == 'intercept' else count:>6}{respect:>+10.2f}{formality:>+11.2f}")
    print(f"{'Score':<28}{parts['respect'].sum():>+10.2f}{parts['formality'].sum():>+11.2f}")
    print("\nThe model is meant for averages over many stops. One score is weak evidence about one sentence.")


command = options_command(SentenceOptions, show, argument="text")

if __name__ == "__main__":
    app = new_app()
    app.command()(command)
    app()
