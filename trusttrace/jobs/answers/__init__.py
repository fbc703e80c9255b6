"""True answers, expertise and task allocation."""
