"""Workers fit recall again as answers gather, and adopt the result if it predicts later answers better."""
