"""The Methods."""
