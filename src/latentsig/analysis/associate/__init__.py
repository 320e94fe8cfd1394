"""Units against clinical traits."""
