"""Files into the mirror, and the synthetic operator."""
