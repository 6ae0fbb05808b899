"""The guest's case-blind, confined file tree."""
