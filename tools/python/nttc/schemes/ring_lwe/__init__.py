"""Ring-LWE encryption: the host's side of it, and its checks."""
