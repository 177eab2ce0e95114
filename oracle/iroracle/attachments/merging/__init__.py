"""What an instruction may still claim after a pass has merged or moved it."""
