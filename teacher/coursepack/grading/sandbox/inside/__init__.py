"""What runs in the sandbox, under the name `_inside`. It can't import the rest of coursepack."""
