"""Pure functions from device state and shader bytecode to WGSL. They need no GPU."""
