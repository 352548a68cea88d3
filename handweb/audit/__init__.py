"""A hash chain of who did what, which holds no names and no biometric data."""
