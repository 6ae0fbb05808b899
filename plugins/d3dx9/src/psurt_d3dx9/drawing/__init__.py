"""Sprites and text."""
