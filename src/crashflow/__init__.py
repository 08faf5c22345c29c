"""Police crash records in, a road-safety report out."""

__version__ = "0.3.0"
