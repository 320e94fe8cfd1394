"""HTML reports: one page design, and each command's sections."""
