"""Other systems' exports. Each format's mapping is sql/feeds/<format>.sql."""
