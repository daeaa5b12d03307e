"""What each tuned number is worth."""
