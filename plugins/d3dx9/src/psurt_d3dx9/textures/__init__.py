"""Textures, surfaces and volumes: image files, conversion and filtering."""
