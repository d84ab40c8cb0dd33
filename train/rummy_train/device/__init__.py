"""All that differs in torch between a CPU and a GPU."""
