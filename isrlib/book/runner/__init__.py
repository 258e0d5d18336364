"""Chapters: their parameters, running them, and building the site."""
