"""The Hub: registry, gate, store, job table and runners."""
