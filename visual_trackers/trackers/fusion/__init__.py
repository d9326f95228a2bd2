"""The default tracker: views that vote, a long-term memory that judges them, and a search for lost targets."""
