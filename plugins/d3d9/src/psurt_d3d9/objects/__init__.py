"""The COM objects that a device creates."""
