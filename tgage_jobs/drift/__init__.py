"""Whether residents still look like those that the model knows. Frames in, frames out."""
