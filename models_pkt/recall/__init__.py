"""Whether a learner will answer an item rightly at a given moment. See docs/personal-model.md."""
