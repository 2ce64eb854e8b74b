"""The file formats, each with its reader beside its writer. `registry` lists them."""
