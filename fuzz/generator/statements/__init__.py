"""The statements from which programs are made, one dialect or theme a module."""
