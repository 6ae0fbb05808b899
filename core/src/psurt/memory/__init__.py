"""The guest's flat memory, its address space and a heap."""
