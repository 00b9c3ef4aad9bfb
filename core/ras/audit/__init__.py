"""An audit: a sample for attorneys to code, and what their coding shows about all stops."""
