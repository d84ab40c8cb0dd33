"""Reading and checking what users give: files, settings and names."""
