"""The report, written from the estimates after suppression."""
