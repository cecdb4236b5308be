"""ML-KEM: the standard, and the checks that hold a library to it."""
