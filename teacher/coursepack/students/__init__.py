"""Who is who: the class list, the folders in submitted/, and the names in course.toml."""
