"""The writers, behind one interface."""
