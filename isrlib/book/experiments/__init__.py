"""One protocol a module. Each returns tidy DataFrames and draws nothing."""
