"""Resolving whole corpora: records in, work spread over processes or a cluster, one journalled output."""
