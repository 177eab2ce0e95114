"""Finds the modules in what a build leaves behind: bitcode, archives, objects and bundles."""
