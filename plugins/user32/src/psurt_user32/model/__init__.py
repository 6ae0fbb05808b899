"""Windows, queues and input, apart from how the guest calls them."""
