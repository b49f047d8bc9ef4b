"""Hand-ins from a learning platform, and grades back to it. docs/platforms.md has the formats."""
