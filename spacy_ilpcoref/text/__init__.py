"""What the scorers read: words, sentences, quotations and mentions."""
