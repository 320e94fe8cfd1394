"""What the analyses of several cohorts share. Raw values are never pooled: only what was estimated within each."""
