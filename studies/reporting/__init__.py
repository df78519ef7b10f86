"""The Results tab and what is made from it: figures, text, and the forms of the analysis."""
