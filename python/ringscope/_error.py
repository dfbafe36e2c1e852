class Error(Exception):
    """Ringscope refused something, has gone, or wrote a file that cannot be read. The text says which."""
