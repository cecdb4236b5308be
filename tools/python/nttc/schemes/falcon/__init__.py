"""Falcon, round 3."""
