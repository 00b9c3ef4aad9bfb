"""The analyses. Each adds estimates, or says what it needs."""
