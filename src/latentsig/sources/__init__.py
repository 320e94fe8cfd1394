"""Downloads and look-ups: the only layer that touches the network."""
