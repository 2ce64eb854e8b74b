"""Tables: the text, workbooks and frames that hold them, and the edges, nodes and labels that they hold."""
