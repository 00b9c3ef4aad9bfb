"""What a run needs besides statistics: seeds, workers, downloads, manifest, output."""
