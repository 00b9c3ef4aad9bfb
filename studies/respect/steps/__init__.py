"""The steps of the three studies. Each adds its estimates."""
