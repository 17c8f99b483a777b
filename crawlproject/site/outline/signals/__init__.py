"""What the parser workers read from a page for its outline."""
