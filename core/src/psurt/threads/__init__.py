"""Guest threads, the objects that they wait for, and the scheduler."""
