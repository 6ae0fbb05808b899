"""IDirect3DDevice9, in layers: each module adds one family of methods."""
