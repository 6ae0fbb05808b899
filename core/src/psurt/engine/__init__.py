"""The processor: a narrow interface, and Unicorn behind it."""
