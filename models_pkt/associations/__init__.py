"""Which answer a learner will give: weights that tie cues in a prompt to parts of an answer."""
