"""The age-gap transformer. `clock` is what the registry loads; `presets` imports nothing heavy."""
