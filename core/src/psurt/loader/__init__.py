"""PE images, from files and from plugins, and the list of loaded modules."""
