"""Calls from the guest into Python: declarations, decoding, stubs and COM."""
