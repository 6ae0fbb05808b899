"""gdi32.dll for psurt: device contexts, bitmaps and text."""
