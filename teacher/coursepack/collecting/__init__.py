"""From a learning platform's download to submitted/. docs/platforms.md has the formats."""
