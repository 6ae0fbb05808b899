"""The registry: its tree, its file, `.reg` files, and the functions that use it."""
