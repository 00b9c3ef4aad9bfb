"""The steps of each command. Each adds its estimates."""
