"""What resources hold, apart from COM and from the GPU."""
