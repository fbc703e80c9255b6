"""A table of answers as arrays of numbers, which the estimators and the spam checks work on."""
