"""From results to a document, and from that to bytes."""
