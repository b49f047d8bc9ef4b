"""What runs inside the sandbox. This folder is copied there, so it can't use coursepack."""
