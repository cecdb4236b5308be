"""What the checks of ML-DSA and Falcon share."""
