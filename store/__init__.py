"""Settings, the content model, addresses, content files, their index, and git."""
