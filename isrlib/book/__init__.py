"""What only the chapters need."""
