"""Trains the groupwise verifier on features that the TypeScript core has computed."""
