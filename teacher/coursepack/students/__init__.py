"""Who is who.

`csv_table` reads the file that `class_list` takes its students from, and `collected` has what the
downloads said. `lookup` joins both, by the rules of `name_matching`. `arrangements` applies the
names in course.toml.
"""
