"""The part of a review that runs in the sandbox. It is copied there, and needs only puzzlekit."""
