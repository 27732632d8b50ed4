"""One self-contained page: no script, and nothing fetched."""
