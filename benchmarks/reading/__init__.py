"""What wrapping costs, and what a long ticket costs."""
