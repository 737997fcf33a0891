"""Runs the program and reads what it left in the warehouse, using none of its code."""
