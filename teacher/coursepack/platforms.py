"""The learning platforms."""

PLAIN = "plain folder"
ANONYMOUS = "anon_"  # starts the id of a student whom Canvas hides
DEFAULT_GROUP = "default-group"  # the id that we give Moodle's folder for students without a group
