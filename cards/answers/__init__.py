"""From an answer as its author wrote it to what a teacher would accept for it."""
