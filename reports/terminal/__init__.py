"""Views for a terminal, drawn with rich. They are plain text where the output is a file or a pipe."""
