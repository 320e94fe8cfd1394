"""R's `.rds` and `.rda` files. The `rdata` library parses them, and nothing in them is run."""
