"""Page one, and what it chooses to say."""
