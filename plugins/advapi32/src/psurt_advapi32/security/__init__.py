"""Security identifiers, access lists, descriptors and tokens."""
