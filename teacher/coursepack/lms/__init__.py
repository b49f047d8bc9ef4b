"""All that knows a learning platform. docs/platforms.md has the formats."""
