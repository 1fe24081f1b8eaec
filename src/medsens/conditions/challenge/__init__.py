"""Conditions under which the answer should change, and those that press a model to change it."""
