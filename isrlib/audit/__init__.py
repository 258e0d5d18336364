"""Did it work? Each audit judges a method on words, rows or queries that it was not fitted on."""
