"""An in-memory model of the ways to write, and random loads to try against it."""
