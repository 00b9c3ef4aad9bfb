"""Methods: frames and arrays in, frozen results out."""
