"""The `rummy` command and the browser table. Its interface is the command line."""
