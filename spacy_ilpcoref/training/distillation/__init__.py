"""How the shipped scorers are made: a large teacher learns from all labels, and two small students learn from it.

Training runs in PyTorch, on twins of the layers in `ml`, and `export` copies the weights over. Nothing here is part of
the public interface, and nothing here is imported when a pipeline runs.
"""
