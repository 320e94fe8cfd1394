"""The formula: a few genes with weights that sum to zero, made to leave its cohort."""
