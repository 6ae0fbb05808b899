"""What other plugins may use of kernel32, in a module for each subject."""
