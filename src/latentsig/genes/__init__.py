"""Gene identifiers and the bundled annotation."""
