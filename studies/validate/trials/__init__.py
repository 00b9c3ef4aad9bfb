"""One replicate of each study, through the steps that its command runs, and scored against the truth."""
