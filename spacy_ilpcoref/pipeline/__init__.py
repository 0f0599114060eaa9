"""The spaCy components. Import `factories` to register them; spaCy does so through the entry points."""
