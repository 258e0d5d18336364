"""One module for each format of embedding file, with its reading and its writing."""
