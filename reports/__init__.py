"""Show: terminal views, JSON, JUnit, Markdown and HTML."""
