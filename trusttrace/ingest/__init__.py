"""Files and DataFrames in, checked tables out."""
