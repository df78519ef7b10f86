"""What a sitting ends by saying: what was missed, what improved, and when to come back."""
