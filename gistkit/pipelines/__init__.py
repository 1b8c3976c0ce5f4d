"""The stages in order, and which pipeline a record goes to."""
