"""Real third-party Windows programs, downloaded when needed and never committed."""
