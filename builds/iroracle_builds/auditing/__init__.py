"""What became of each loop pragma in a build."""
