"""Numbers, dates and statuses as people write them."""
