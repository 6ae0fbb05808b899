"""What can be learnt from compiled shaders."""
