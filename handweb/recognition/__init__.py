"""Verification and identification."""
