"""From the embedding to the answer. `pipeline` calls the other modules in order."""
