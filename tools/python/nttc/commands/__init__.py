"""What the commands of `nttc.cli` compute and print."""
