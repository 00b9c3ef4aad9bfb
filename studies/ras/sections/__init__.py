"""The sections of the report. They see estimates only after suppression."""
