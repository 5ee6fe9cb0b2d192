"""Sweeps, the audit of the paper, and the self-test."""
