"""The public functions, their results and the scikit-learn estimators."""
