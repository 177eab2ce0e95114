"""Random functions for the passes to merge, and programs whose claims are true."""
