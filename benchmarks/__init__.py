"""Accuracy and speed beside live peers. See README.md in this folder."""
