"""The checks that decide what is published."""
