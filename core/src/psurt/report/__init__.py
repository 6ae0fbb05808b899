"""What psurt says about a run: the summary, crash reports and traces."""
