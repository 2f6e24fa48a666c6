"""The browser worker, which joins reading pages to judging them."""
