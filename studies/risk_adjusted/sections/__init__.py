"""The report, one section a file. They see estimates only after suppression."""
