"""The mathematics of a fitted transform: geometry, steps, and its file."""
