"""The maths that is not guest code: long arrays, vertex formats and spherical harmonics."""
