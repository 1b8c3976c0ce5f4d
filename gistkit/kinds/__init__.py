"""What kind of text a record is, and which of its sentences a summary may draw on."""
