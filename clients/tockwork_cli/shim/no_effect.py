"""The options that every Cylc command has. They change only how it talks, and so nothing here."""

FLAGS = ("-q", "--quiet", "-v", "--verbose", "--debug", "--timestamp", "--no-timestamp")
WITH_A_VALUE = ("--color", "--colour", "--comms-timeout")
