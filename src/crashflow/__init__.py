"""Police crash records in, a road-safety report out."""

__version__ = "0.2.0"
