"""Public evaluation data: read from `ISRLIB_DATA`, or downloaded once and checked."""
