"""What each command returns: the result of its analysis, joined to its run and its page."""
