"""Why a score is what it is, how sure it is, and who got worse. See docs/reading-scores.md."""
