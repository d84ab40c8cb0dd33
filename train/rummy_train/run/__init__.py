"""A run from start to finish, and the files that it keeps."""
