"""Going on from the true time, after the clock has been wrong."""
