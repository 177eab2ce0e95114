"""What the verifier accepts of attachments and named metadata, and how the latter links."""
