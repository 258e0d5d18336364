"""What only the notebooks of release 0.1.0 call. They reach it through `moved.toml`; nothing else may use it."""
