"""Every read and write of a Doc."""
