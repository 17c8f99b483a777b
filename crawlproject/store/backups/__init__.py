"""Back up a store to one file, and restore that to either backend."""
