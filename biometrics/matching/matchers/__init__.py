"""One matcher in each file. A new file is calibrated, offered and evaluated everywhere."""
