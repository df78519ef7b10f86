"""What jsPsych, PsychoPy and Gorilla call their columns, and which of their rows are no trials."""

import re
from collections.abc import Container, Mapping, Sequence

Cells = Mapping[str, str]

# What experimenters name the columns that are theirs to name, the likeliest first.
_USUAL = {
    "learner": "learner participant(_id)? subj(ect)?(_id)? ppt(_id)? pid user(_id)? run_id "
    "prolific_p?id worker_?id",
    "session": "session visit",
    "condition": "condition cond group",
    "block": "block(_name)?",
    "trial": "task trial_part test_part phase screen",
    "prompt": "prompt_word cue(_word)? word stim(ulus)?_word question stim(ulus)? prompt item",
    "answer": "(correct|right|expected)_?(answer|ans|resp|response|key) corr_?ans answer "
    "target(_word)? translation",
    "response": "response resp typed",
    "correct": "correct is_correct acc(uracy)?",
    "options": "options choices",
    "rt": "rt(_ms)? (reaction|response)_time latency",
    "time": "answered_at timestamp",
    "order": "trial_(index|number|num)",
}


class Tool:
    """A table of unknown make. Its subclasses are the tools that are recognised.

    Attributes:
        signs: Sets of headings, any of which shows that it wrote a file.
        rt_unit: Of its response times. Empty where that is not known.
        own: For each role, patterns of its own columns, which go before the usual ones.
        in_parts: The roles for which each part of an experiment has a column of its own.
    """

    title, rt_unit = "a table", ""
    signs: Sequence[Sequence[str]] = ()
    own: Mapping[str, str] = {}
    in_parts: Sequence[str] = ()

    def guess(self, role: str, columns: Sequence[str], taken: Container[str]) -> list[str]:
        patterns = f"{self.own.get(role, '')} {_USUAL[role]}".split()
        free = [each for each in columns if each not in taken]
        found = [each for pattern in patterns for each in free if self._is_named(each, pattern)]
        return list(dict.fromkeys(found)) if role in self.in_parts else found[:1]

    def no_trial(self, cells: Cells) -> str:
        """What the row is, if the tool itself says that it is no trial."""
        return ""

    def trial_key(self, cells: Cells) -> tuple[str, ...] | None:
        """Where a trial has several rows, what they share."""
        return None

    def is_response(self, cells: Cells) -> bool:
        return True

    def part(self, cells: Cells) -> str:
        """The tool's own name for this sort of trial."""
        return ""

    def counts_buttons(self, cells: Cells) -> bool:
        """Whether the response is a button's position, from 0."""
        return False

    def _is_named(self, column: str, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, column))


class JsPsych(Tool):
    """A row for each screen. Version 6 has a response column for each sort of plugin."""

    title, rt_unit = "jsPsych", "ms"
    signs = [("trial_type", "trial_index"), ("trial_type", "time_elapsed")]
    own = {"response": "response responses button_pressed key_press"}
    in_parts = ("response", "prompt")
    _NO_TRIALS = re.compile(
        "instructions|preload|fullscreen|call-function|browser-check|external-html|resize|virtual-chinrest"
        "|pavlovia|pipe|initialize-.*|webgazer-.*|mirror-camera"
    )

    def no_trial(self, cells: Cells) -> str:
        return f"the plugin {self.part(cells)}" if self._NO_TRIALS.fullmatch(self.part(cells)) else ""

    def part(self, cells: Cells) -> str:
        return cells.get("trial_type", "")

    def counts_buttons(self, cells: Cells) -> bool:
        return self.part(cells).endswith("button-response")


class PsychoPy(Tool):
    """A row for each turn of a loop, with columns named after the components of its routines."""

    title, rt_unit = "PsychoPy", "s"
    signs = [("psychopyversion",), ("expname",)]
    own = {
        "response": ".+_text .+_clicked_name .+_keys",
        "correct": ".+_corr",
        "rt": ".+_rt",
        "order": "thisrow_t",
    }
    in_parts = ("prompt", "answer", "response", "correct", "rt")

    def guess(self, role: str, columns: Sequence[str], taken: Container[str]) -> list[str]:
        """A text box goes first, and then a keyboard that was scored. `cue_text` may be no component's."""
        found = [
            each
            for each in super().guess(role, columns, taken)
            if not each.endswith("_text") or "box" in each or f"{each[:-4]}started" in columns
        ]
        return sorted(
            found,
            key=lambda each: (not each.endswith("_text"), f"{each.rpartition('_')[0]}_corr" not in columns),
        )

    def part(self, cells: Cells) -> str:
        """The innermost loop, whose columns come last."""
        return next(
            (key.removesuffix("_thisn") for key in reversed(list(cells)) if key.endswith("_thisn")), ""
        )


class Gorilla(Tool):
    """A row for each event of a trial. Task Builder 1 names its zone, and Task Builder 2 its type."""

    title, rt_unit = "Gorilla", "ms"
    signs = [("participant_private_id",), ("participant.private.id",)]
    own = {
        "learner": "participant_private_id",
        "session": "tree_node_key",
        "condition": "randomiser_.+",
        "trial": "display",
        "time": "utc_timestamp",
        "order": "event_index",
    }

    def no_trial(self, cells: Cells) -> str:
        marks = cells.get("event_index", ""), cells.get("trial_number", "")
        if any(mark.upper().startswith(("BEGIN", "END")) for mark in marks):
            return "the start or end of a task or the file"
        is_cross = "fixation" in f"{cells.get('zone_type')} {cells.get('component_name')}".lower()
        return "fixation" if is_cross else ""

    def trial_key(self, cells: Cells) -> tuple[str, ...]:
        return tuple(
            cells.get(key, "") for key in ("repeat_key", "display", "trial_number", "spreadsheet_row")
        )

    def is_response(self, cells: Cells) -> bool:
        if "zone_type" in cells:
            return cells["zone_type"].startswith("response")
        return cells.get("response_type", "").lower() == "response"

    def _is_named(self, column: str, pattern: str) -> bool:
        return super()._is_named(column.removeprefix("spreadsheet_"), pattern)


TOOLS = (Gorilla(), JsPsych(), PsychoPy())
