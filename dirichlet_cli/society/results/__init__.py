"""Each result, with its rows, its JSON and its page."""
