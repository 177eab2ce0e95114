"""From a link command to the files that lld would put in the link."""
