"""The sections of the paper's study: its tables and figures, and the words that explain them."""
