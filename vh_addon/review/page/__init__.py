"""The report as a web page: its data, and the files that show it."""
