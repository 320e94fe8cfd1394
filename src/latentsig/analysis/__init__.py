"""A folder for each analysis, with its steps in `run.py` and what it found in `result.py`."""
