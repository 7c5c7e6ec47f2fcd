"""Figures, drawn without pyplot and so without a display. None has a mark for one resident."""
