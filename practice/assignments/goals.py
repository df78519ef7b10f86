"""What a teacher may ask of each item."""

from typing import NamedTuple

# So many wrong answers settle an item as "not learned", so that one word cannot keep homework open for ever.
# It is more than one sitting asks, so a pupil has come back to it.
MOST_MISSES = 8


class HomeworkGoal(NamedTuple):
    """A goal.

    Attributes:
        name, label, told: In a word and in full for the teacher, and for the pupil.
        rights: The right answers that each item needs. 0 in a test, where any answer settles it.
        contrasts: Whether each item is first chosen beside the one that it is confused with.
    """

    name: str
    label: str
    told: str
    rights: int
    contrasts: bool = False

    @property
    def is_test(self) -> bool:
        return not self.rights


ONCE, TWICE, TEST, DRILL = "once", "twice", "test", "drill"
GOALS = {
    ONCE: HomeworkGoal("Learn", "Learn until each is right once", "Get each right once.", 1),
    TWICE: HomeworkGoal("Learn", "Learn until each is right twice", "Get each right twice.", 2),
    TEST: HomeworkGoal("Test", "Test: one try at each", "A test: you have one try at each.", 0),
    DRILL: HomeworkGoal(
        "Drill",
        "Drill: choose between the two, then answer from memory",
        "Tell them apart, then answer from memory.",
        2,
        contrasts=True,
    ),
}
