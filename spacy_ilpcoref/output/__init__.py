"""What is made from clusters: resolved text and pictures."""
