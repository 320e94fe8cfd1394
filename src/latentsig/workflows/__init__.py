"""Each analysis, as steps on typed values."""
