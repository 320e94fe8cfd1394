"""Files, lines, cells and numbers, whatever they hold."""
