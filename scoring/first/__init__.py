"""What only models of format 1 use. A study that began with one keeps it, and its scores must not change."""
