"""What one condition does in a visit, in a sentence for each block."""

from collections.abc import Iterator, Sequence

from cards.blocks.citing import is_cite
from cards.blocks.filters import texts
from cards.blocks.parts import PRACTICE, TEST, Block, every_block
from cards.blocks.trials import Trial
from cards.protocol import PAPER, Protocol
from studies.analysis.vocabulary import role_of, runs
from studies.itinerary import Occasion
from studies.reporting.wording import count, listed

WHOLE_VISIT = ""  # in place of a block's path
_KINDS = {TEST: "the test", PRACTICE: "the unanalysed practice block"}
_ORDERS = {"latin": "a counterbalanced", "shuffled": "a random", "fixed": "a random"}
_TASKS = {
    "none": "presented items for study",
    "flip": "showed self-graded flash cards",
    "type": "asked for typed answers",
    "auto": "asked for typed answers",
    "choose": "asked for a choice among options",
    "synonym": "asked for typed synonyms",
    "rate": "asked for ratings",
}
_FEEDBACKS = {
    "none": "no feedback",
    "verdict": "right-or-wrong feedback",
    "answer": "feedback that gave the answer",
}


class VisitText:
    """One condition's blocks in a visit. Where that repeats, a filter that changes goes unsaid."""

    def __init__(self, occasions: Sequence[Occasion], protocol: Protocol) -> None:
        self._last, self._protocol = occasions[-1], protocol
        self._at_first = dict(every_block(occasions[0].visit.blocks))

    def sentences(self, title: str) -> Iterator[tuple[str, str]]:
        """Each with its block's path, and with no capital or full stop."""
        yield WHOLE_VISIT, f"{title} consisted of {_parts(self._last.visit.blocks)}"
        yield from self._blocks(self._last.visit.blocks, ())

    def _blocks(self, blocks: Sequence[Block], around: tuple[Block, ...]) -> Iterator[tuple[str, str]]:
        for block in filter(runs, blocks):
            chain = (*around, block)
            path = ".".join(each.name for each in chain)
            yield path, _page(block) if block.is_page else self._block(chain, self._at_first[path])
            yield from self._blocks(block.blocks, chain)

    def _block(self, chain: tuple[Block, ...], at_first: Block) -> str:
        block = chain[-1]
        trial = self._last.trials.get(block.trial)
        respond = trial.respond if trial else ""
        is_synonym = (respond, self._protocol.policy) == ("auto", "synonyms")
        said = [_TASKS.get("synonym" if is_synonym else respond, "showed cards")]
        if block.blocks:
            said = [f"consisted of {_parts(block.blocks, block.order)}"]
        elif block.order == "policy":
            cards = count(self._protocol.cards if block.cap is None else block.cap, "card")
            name = block.policy or self._protocol.policy
            own = "the policy of Renduchintala, Koehn and Eisner (2017)"
            chosen = f"up to {cards} chosen by {own if name == PAPER.policy else f'the “{name}” policy'}"
            said = [f"{said[0]} on {chosen}" if trial else f"had {chosen}"]
        details = [*(_trial(trial, role_of(chain)) if trial else ()), *["filler items"] * bool(block.fillers)]
        said += [_items(block, at_first), f"with {listed(details)}" * bool(details), *_pacing(block)]
        return f"{_KINDS.get(block.role, 'the block')} “{block.name}” {', '.join(filter(None, said))}"


def _parts(blocks: Sequence[Block], order: str = "") -> str:
    names = [f"“{each.name}”" for each in blocks if runs(each)]
    if len(names) < 2:
        return "".join(names) or "no cards"
    return f"{listed(names)}, in {_ORDERS.get(order, 'that')} order"


def _page(block: Block) -> str:
    held = f"asked {count(len(block.questions), 'question')}" if block.questions else "showed a text"
    each = " each" * (len(block.questions) > 1)
    return f"the page “{block.name}” {held}{f', for {block.seconds:g} s{each}' * bool(block.seconds)}"


def _items(block: Block, at_first: Block) -> str:
    used = [each for each in (block, *block.also) if each.when and each.sample != 0]
    if [{name: list(texts(values)) for name, values in each.items.items()} for each in used] == [
        {"quiz": ["true"]}
    ]:
        return "using items that were kept out of training"
    wanted = [
        f"{column} was {listed((f'“{each}”' for each in texts(values)), 'or')}"
        for column, values in block.items.items()
        if at_first.items[column] == values and not any(each.startswith("!") for each in texts(values))
    ]
    return f"using items whose {listed(wanted)}".replace("..", "–") if wanted and not block.also else ""


def _trial(trial: Trial, role: str) -> Iterator[str]:
    """What the trial takes from each item goes unsaid."""
    if trial.seconds and not is_cite(trial.seconds):
        yield (
            f"{trial.seconds:g} s for each"
            if trial.respond == "none"
            else f"a deadline of {trial.seconds:g} s"
        )
    if trial.rating and trial.respond != "rate":
        yield f"a rating on a {len(trial.scale)}-point scale"
    feedback = _FEEDBACKS.get(trial.feedback or ("none" if role == TEST else "answer"))
    if feedback and trial.answer and trial.respond in ("type", "choose", "auto"):
        yield feedback


def _pacing(block: Block) -> Iterator[str]:
    if block.rounds > 1:
        yield f"for {'up to ' * bool(block.until or block.drop_after or block.cap)}{block.rounds} rounds"
    if not is_cite(block.times) and block.times > 1:
        yield f"{block.times} times for each item"
    yield f"in chunks of {block.chunk} items" * bool(block.chunk)
    for text, setting in (("until each item had", block.until), ("dropping an item after", block.drop_after)):
        if setting and not is_cite(setting):
            yield f"{text} {count(setting, 'right answer')}{' in a row' * block.in_a_row}"
