"""The settings that administrators change, and their history."""
