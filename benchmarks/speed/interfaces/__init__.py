"""Every step through Python, the command line, HTTP and the page; and each reader and writer."""
