"""What a clinical paper reports of a score, from patients on whom it was not trained."""
