"""Gathers the modules that declare exports."""

from psurt_d3dx9.dll import d3dx9
from psurt_d3dx9.drawing import font
from psurt_d3dx9.maths import harmonics, vertex_formats
from psurt_d3dx9.shaders import constant_table
from psurt_d3dx9.textures import creation, generation

__all__ = ["constant_table", "creation", "d3dx9", "font", "generation", "harmonics", "vertex_formats"]
