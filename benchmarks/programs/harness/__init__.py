"""What the programs share, and the runner that measures them."""
