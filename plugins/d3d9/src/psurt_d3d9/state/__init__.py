"""A device's state, and the queue through which guest code changes it."""
