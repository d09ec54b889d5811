"""Reading, writing and following plans on the command line."""
