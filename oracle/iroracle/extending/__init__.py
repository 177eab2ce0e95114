"""Makes rules of an extension. Its author sees only `iroracle.extend`."""
