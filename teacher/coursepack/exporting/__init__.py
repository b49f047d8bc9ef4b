"""From results to grade files and a zip of feedback. docs/platforms.md has the formats."""
