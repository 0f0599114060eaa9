"""Thinc layers and architectures. They compute with numpy, whose matrix product is faster than BLIS."""
