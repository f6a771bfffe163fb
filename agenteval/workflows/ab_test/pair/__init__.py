"""Pairing each case with its two sides, and naming what cannot be compared."""
