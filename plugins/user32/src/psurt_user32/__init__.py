"""user32.dll for psurt: windows, messages and input."""
