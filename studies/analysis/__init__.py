"""From an analysis and some answers to estimates. No database: Results and power both come here."""
