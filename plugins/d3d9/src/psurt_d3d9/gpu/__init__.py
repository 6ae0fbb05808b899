"""Everything that touches wgpu. It is imported only when something is to be drawn."""
