"""What is published about genes."""
