from pydantic import Field

from cards.settings import Number, Switch, Whole, settings

_LARGEST_ID = 2**31 - 1  # the largest that a 32-bit column holds


@settings
class PlannerSettings:
    """The planner's `policy_settings`. Its shares of card kinds are the protocol's."""

    exploration: Number = Field(
        default=0.1,
        title="Share of cards drawn at random",
        description="They let the logs judge other policies later.",
        ge=0,
        le=1,
    )
    free_choice: Switch = Field(
        default=False,
        title="Choose kinds of card freely",
        description="Otherwise the planner keeps to the shares of EX, MC and TP cards.",
    )
    fit: Whole = Field(
        default=0,
        title="Number of the fit to plan with",
        description="A personal model of this deck, from the Models page. 0: the shipped parameters.",
        ge=0,
        le=_LARGEST_ID,
    )
