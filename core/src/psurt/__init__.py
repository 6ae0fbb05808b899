"""psurt runs 32-bit Windows programs. Plugins import `psurt.sdk` and nothing else from here."""
