"""What runs inside the sandbox. This folder is copied there, so it needs only puzzlekit."""
