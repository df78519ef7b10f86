"""The least that Django can do for an answer: a view that commits one row, with no middleware."""
