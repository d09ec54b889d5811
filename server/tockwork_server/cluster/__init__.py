"""Several nodes: leases, the standby, the master, and the jobs of a node that is gone."""
