"""Looking ahead in re-deals of the unseen cards."""
