"""The report, one module for each part. They read estimates only after suppression."""
