"""The typing pass: from opaque pointers to the typed ones that LLVM 14 reads.

`program` reads the module, and `downgrade` rids it of what LLVM 14 lacks. `inference` gives every
`ptr` a variable and equates them, the surest evidence first. `emitter` prints the solution, with a
bitcast wherever a use still disagrees, so that a poor guess costs a cast and never correctness.
"""
