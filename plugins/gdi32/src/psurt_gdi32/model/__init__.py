"""Surfaces, objects and drawing. Only `raster`, `text` and what they import need numpy and FreeType."""
