"""The study's options."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from studies._shared.options import CommonOptions


def parse_years(text: str) -> tuple[int, ...]:
    """'2014', '2015-2016' or '2011,2013-2014'."""
    years: set[int] = set()
    for part in text.split(","):
        span = re.fullmatch(r"\s*(20\d\d)\s*(?:[-\N{EN DASH}]\s*(20\d\d)\s*)?", part)
        if not span or span[1] > (span[2] or span[1]):
            raise ValueError(f"{text!r} is not a year or a range. Write it as 2014 or 2015-2016")
        years.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return tuple(sorted(years))


class Options(CommonOptions):
    """Estimate each weapon stop's chance of finding a weapon, from NYPD's stop, question and frisk files."""

    train: str | None = Field(None, description="Years to train on. Default: up to two before the test years.")
    test: str | None = Field(None, description="Years to report on, such as 2015-2016. Default: the last two.")
    model: Literal["blend", "sgd", "forest", "boosted", "logit"] | None = Field(
        None, description="The hit-rate model. Default: blend, or sgd with --as-published."
    )
    as_published: bool = Field(False, description="Use the paper's exact recipe and sample.")
    simulated_stops: int = Field(150_000, ge=1, le=50_000_000, description="The size of the simulated city.")
    simulated_discrimination: float = Field(
        0.5,
        ge=-5,
        le=5,
        description="The log odds by which its stops of Black and Hispanic people find less.",
    )

    @property
    def model_name(self) -> str:
        return self.model or ("sgd" if self.as_published else "blend")

    @field_validator("train", "test")
    @classmethod
    def _are_years(cls, text: str | None) -> str | None:
        if text is not None:
            parse_years(text)
        return text

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.as_published and self.model == "blend":
            raise ValueError("The paper has no blend. Drop --as-published, or choose another --model")
        return self
