"""The routes, by subject. Each is a thin call to Model."""
