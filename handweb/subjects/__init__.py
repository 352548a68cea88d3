"""The people who are recognised, their groups and their consent."""
