"""Running bash on a host: this machine, or one that is reached with ssh."""
