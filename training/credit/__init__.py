"""Trains BoostAPR's reward models: R_seq scores a diff, and R_line each of its spans."""
