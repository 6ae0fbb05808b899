"""Building guest code with MinGW. Only plugin authors need it; installing a plugin does not."""
