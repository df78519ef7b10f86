"""Who counts in a study, and what they scored. Pages, fits, bonuses, the API and exports all ask here."""
