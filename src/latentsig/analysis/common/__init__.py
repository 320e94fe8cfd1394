"""Steps that several analyses share."""
