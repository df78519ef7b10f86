"""Where pictures and sounds are kept, and how they are sent."""
