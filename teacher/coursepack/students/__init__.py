"""Who is who: the folders in submitted/, the platform's names, and those in course.toml."""
