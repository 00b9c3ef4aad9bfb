"""The rules that the options ask for."""

from core.language import Rulebook
from core.language.parsers import load_parser
from core.records.speech.word_lists import read_inquirer, read_liwc
from studies.respect.options import LanguageOptions


def rulebook_for(options: LanguageOptions) -> Rulebook:
    return Rulebook(
        options.as_published,
        load_parser(options.parser, options.parser_model) if options.parser else None,
        read_liwc(options.liwc) if options.liwc else {},
        read_inquirer(options.inquirer) if options.inquirer else {},
    )
