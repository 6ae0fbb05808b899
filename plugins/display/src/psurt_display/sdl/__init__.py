"""Everything that calls SDL. It all runs on the host's main thread."""
